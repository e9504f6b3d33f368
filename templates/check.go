package templates

import (
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/suggest"
)

// predefined are the functions that text/template brings along.
var predefined = strings.Fields("and call eq ge gt html index js le len lt ne not or print printf println slice urlquery")

// A checker follows the model's types through the templates. Running them would
// find only the first mistake, and none in a branch that today's tools skip.
// A nil type is one that is known only when the template runs.
type checker struct {
	set       *Set
	functions map[string]any
	visited   map[visit]bool
	called    map[string]bool
	problems  model.Diagnostics

	computedCall bool // include is given a name that could be any helper's
}

type visit struct {
	tree *parse.Tree
	dot  reflect.Type
}

// A scope is the place in one template that the checker has reached.
type scope struct {
	*checker
	tree      *parse.Tree
	dot       reflect.Type
	variables map[string]*reflect.Type
}

func (s *Set) check() model.Diagnostics {
	c := &checker{set: s, functions: new(renderer).functions(), visited: map[visit]bool{}, called: map[string]bool{}}
	for _, b := range blocks {
		c.called[b.Name] = true
		c.template(s.defined[b.Name], b.dot)
	}
	for _, f := range s.files {
		c.file(f)
	}
	for name, tree := range s.defined {
		if _, likeBlock := suggest.Nearest(name, blockNames()); !c.called[name] && (likeBlock || !c.computedCall) {
			c.problems.Errorf(start(tree), didYouMean(name, blockNames(), "the blocks are"), "unknown block %q, and no template calls it", name)
		}
	}
	return c.problems
}

func (c *checker) file(f file) {
	for _, b := range blocks {
		if suggest.Distance(path.Base(f.name), b.Name) <= 1 {
			c.problems.Errorf(start(f.tree), fmt.Sprintf("to replace the block, put the text between {{define %q}} and {{end}}", b.Name),
				"this would write a file named %s, not replace the block %s", f.name, b.Name)
			return
		}
	}
	if f.perTool() {
		c.template(f.tree, toolType)
	} else {
		c.template(f.tree, toolsetType)
	}
}

func (c *checker) template(tree *parse.Tree, dot reflect.Type) {
	if c.visited[visit{tree, dot}] {
		return
	}
	c.visited[visit{tree, dot}] = true
	scope{c, tree, dot, map[string]*reflect.Type{"$": &dot}}.list(tree.Root)
}

func (s scope) inner() scope {
	s.variables = maps.Clone(s.variables)
	return s
}

func (s scope) list(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			s.pipeline(node.Pipe)
		case *parse.TemplateNode:
			s.call(node, node.Name, s.pipeline(node.Pipe))
		case *parse.IfNode:
			s := s.inner()
			s.pipeline(node.Pipe)
			s.branches(&node.BranchNode, s.dot)
		case *parse.WithNode:
			s := s.inner()
			s.branches(&node.BranchNode, s.pipeline(node.Pipe))
		case *parse.RangeNode:
			s := s.inner()
			item := itemType(s.pipeline(node.Pipe))
			s.bind(node.Pipe, item)
			s.branches(&node.BranchNode, item)
		}
	}
}

func (s scope) branches(node *parse.BranchNode, dot reflect.Type) {
	body := s.inner()
	body.dot = dot
	body.list(node.List)
	s.list(node.ElseList)
}

func (s scope) call(node parse.Node, name string, dot reflect.Type) {
	s.called[name] = true
	if tree, ok := s.set.defined[name]; ok {
		s.template(tree, dot)
		return
	}
	hint := didYouMean(name, slices.Sorted(maps.Keys(s.set.defined)), "these are defined:")
	s.problems.Errorf(position(s.tree, node), hint, "no template is named %q", name)
}

func (s scope) pipeline(pipe *parse.PipeNode) (t reflect.Type) {
	if pipe == nil {
		return nil
	}
	for _, command := range pipe.Cmds {
		t = s.command(command.Args, t)
	}
	s.bind(pipe, t)
	return t
}

// bind gives t to the last variable that a pipeline sets.
func (s scope) bind(pipe *parse.PipeNode, t reflect.Type) {
	for i, v := range pipe.Decl {
		if outer := s.variables[v.Ident[0]]; pipe.IsAssign && outer != nil {
			*outer = nil // it may hold either type from here on
		} else if i == len(pipe.Decl)-1 {
			s.variables[v.Ident[0]] = &t
		} else {
			s.variables[v.Ident[0]] = new(reflect.Type)
		}
	}
}

func (s scope) command(words []parse.Node, piped reflect.Type) reflect.Type {
	last := piped
	for _, argument := range words[1:] {
		last = s.operand(argument)
	}
	if function, ok := words[0].(*parse.IdentifierNode); ok && function.Ident == "include" && len(words) > 1 {
		if len(words) == 2 {
			last = piped
		}
		if name, ok := words[1].(*parse.StringNode); ok {
			s.call(name, name.Text, last)
		} else {
			s.computedCall = true
		}
	}
	return s.operand(words[0])
}

func (s scope) operand(node parse.Node) reflect.Type {
	switch node := node.(type) {
	case *parse.DotNode:
		return s.dot
	case *parse.FieldNode:
		return s.fields(node, s.dot, node.Ident)
	case *parse.ChainNode:
		return s.fields(node, s.operand(node.Node), node.Field)
	case *parse.VariableNode:
		if t := s.variables[node.Ident[0]]; t != nil {
			return s.fields(node, *t, node.Ident[1:])
		}
	case *parse.PipeNode:
		return s.pipeline(node)
	case *parse.IdentifierNode:
		if function, ok := s.functions[node.Ident]; ok {
			return reflect.TypeOf(function).Out(0)
		}
		if !slices.Contains(predefined, node.Ident) {
			known := append(slices.Sorted(maps.Keys(s.functions)), predefined...)
			s.problems.Errorf(position(s.tree, node), didYouMean(node.Ident, known, "the functions are"), "unknown function %s", node.Ident)
		}
	}
	return nil
}

// fields follows a chain such as .Input.Fields from a value of type t.
func (s scope) fields(node parse.Node, t reflect.Type, names []string) reflect.Type {
	for _, name := range names {
		if t == nil || t.Kind() == reflect.Interface || t.Kind() == reflect.Map {
			return nil
		}
		known := selectors(t)
		next, ok := known["."+name]
		if !ok {
			hint := didYouMean("."+name, slices.Sorted(maps.Keys(known)), "it has")
			if t.Kind() == reflect.Slice {
				hint = "reach its items with {{range}}"
			}
			s.problems.Errorf(position(s.tree, node), hint, "unknown field .%s of a %s", name, typeName(t))
		}
		t = next
	}
	return t
}

// selectors returns the type of each field and method that a template can ask of t.
func selectors(t reflect.Type) map[string]reflect.Type {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	known := map[string]reflect.Type{}
	for method := range reflect.PointerTo(t).Methods() {
		if method.Type.NumOut() > 0 {
			known["."+method.Name] = method.Type.Out(0)
		}
	}
	if t.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(t) {
			if field.IsExported() {
				known["."+field.Name] = field.Type
			}
		}
	}
	return known
}

func itemType(t reflect.Type) reflect.Type {
	if t != nil && t.Kind() == reflect.Slice {
		return t.Elem()
	}
	return nil
}

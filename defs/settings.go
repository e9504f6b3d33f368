package defs

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/parser"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// schemaTypes returns the definitions in schema.cue by name, without their prefix.
// They say which keys and values the settings take.
var schemaTypes = sync.OnceValue(func() map[string]*model.Type {
	s := newSources("")
	file, _ := s.parse(SchemaFile, []byte(Schema), parser.NewConfig()) // tests see to it that it parses
	s.main = &build.Instance{Files: []*ast.File{file}}
	p := newProgram(s)
	p.liftForTypes(false)
	l, types := newLoader(p, cue.Value{}), map[string]*model.Type{}
	for name, v := range l.membersOf(l.nodeOf(l.types), l.types).hidden {
		types[strings.TrimPrefix(name, "#Toolgen")] = l.refer(l.target(v), format{})
	}
	return types
})

// A setting is a node that has been held against the schema.
type setting struct {
	*node               // nil if the setting is left out
	text    string      // of a constant; JSON unless it is a string
	parts   []*setting  // the items of a list, or the fields of a struct
	strays  []string    // the keys that a struct cannot have
	kinds   model.Kinds // of its value
	isValid bool        // its parts aside; if not, that has been reported
}

var leftOut = &setting{}

func (s *setting) isSet() bool { return s.node != nil }

func (s *setting) key(name string) *setting {
	for _, part := range s.parts {
		if part.name == name {
			return part
		}
	}
	return leftOut
}

func (s *setting) isList() bool { return s.kinds == model.Lists }

func (s *setting) isTrue() bool { return s.text == "true" }

// ifSet returns nil for a boolean that is left out.
func (s *setting) ifSet() *bool { return choose(s.isSet(), new(s.isTrue()), nil) }

func (s *setting) texts() []string {
	return lists.Map(s.parts, func(item *setting) string { return item.text })
}

func (s *setting) integer(fallback int) int {
	n, err := strconv.Atoi(s.text)
	return choose(err == nil, n, fallback)
}

func (s *setting) duration(fallback time.Duration) time.Duration {
	d, err := time.ParseDuration(s.text)
	return choose(err == nil, d, fallback)
}

// conform reads n as a setting of a type in the schema, and reports what is wrong with it.
func (l *loader) conform(n *node, t *model.Type) *setting {
	s := &setting{node: n}
	v, ok := l.single(n)
	if !ok {
		return s
	}
	kinds, forms := kindsIn(v.Kind()&^cue.BytesKind), choose(t.Resolve().Kind == model.Union, t.Resolve().Branches, []*model.Type{t})
	if v.Kind() == cue.BottomKind && v.Err() != nil {
		kinds = model.Objects // see single
	}
	i := slices.IndexFunc(forms, func(form *model.Type) bool { return kinds != 0 && kinds&^model.KindsOf(form.Resolve().Kind) == 0 })
	s.kinds = kinds
	switch {
	case kinds == 0 && v.IncompleteKind() != cue.BytesKind:
		l.errorf(n.pos(), hintFor(t), "%s must be a value, not a type", n.describe())
	case i < 0:
		l.errorf(n.pos(), hintFor(t), "%s must be %s", n.describe(), kindWords[forms[0].Resolve().Kind][0])
	case kinds == model.Objects:
		s.isValid = true
		l.conformFields(s, forms[i])
	case kinds == model.Lists && len(itemsOf(n, v)) >= forms[i].Resolve().Size.Min:
		s.isValid = true
		s.parts = lists.Map(itemsOf(n, v), func(item *node) *setting { return l.conform(item, forms[i].Resolve().Items) })
	default:
		l.conformConstant(s, forms[i], t)
	}
	return s
}

// single returns the one value that n has, by default if need be, and reports
// whether it has one. An error in a field with ! is left for that field.
func (l *loader) single(n *node) (cue.Value, bool) {
	v, _ := n.value.Default()
	if v.Kind() != cue.BottomKind {
		return v, true
	}
	switch op, _ := v.Eval().Expr(); {
	case v.Err() != nil && (cue.IsIncomplete(v.Err()) || l.membersOf(n, v).fields == nil):
		l.report(l.cueProblem(n.pos(), v.Err()))
	case op == cue.OrOp:
		l.errorf(n.pos(), "write one of them, or mark a default with *", "%s has several possible values", n.describe())
	default:
		return v, true
	}
	return v, false
}

func (l *loader) conformFields(s *setting, t *model.Type) {
	v, _ := s.value.Default()
	m, form := l.membersOf(s.node, v), t.Resolve()
	if form.IsMap() {
		l.sortFields(s.node, m)
	}
	for _, field := range m.fields {
		switch key := form.Field(field.name); {
		case key == nil && !form.IsMap():
			s.strays = append(s.strays, field.name)
			l.errorf(field.pos(), nearestOf(field.name, fieldNames(form)), "%s has no key %s", cmp.Or(nouns[t.Def.Name], s.name), field.name)
		case field.presence == cue.OptionalConstraint:
			if key != nil && len(field.declarations()) == 1 && field.distance(field.declared[0]) == 0 {
				l.errorf(field.pos(), "remove the ?", "%s? sets nothing", field.name)
			}
		case key == nil:
			s.parts = append(s.parts, l.conform(field, form.Rest))
		case key.Type.Kind == model.Any: // a type, or a value of one
			s.parts = append(s.parts, &setting{node: field})
		default:
			l.only(attributesOf(field), field.name)
			s.parts = append(s.parts, l.conform(field, key.Type))
		}
	}
}

// conformConstant takes the form of t that has the constant's kind.
func (l *loader) conformConstant(s *setting, form, t *model.Type) {
	value, err := constant(s.value)
	if form.Def != nil && form.Def.Name == "ToolgenDuration" {
		d, _ := time.ParseDuration(value.Text())
		s.isValid = d > 0
	} else {
		s.isValid = err == nil && len(misfits(form, value)) == 0
	}
	switch {
	case err != nil:
		l.errorf(s.pos(), "", "%v", err)
	case s.isValid:
		s.text = value.Text()
	case len(form.Resolve().Enum) > 1 && form.Def != nil:
		// No nearest word: to make "write" idempotent_write would be a dangerous guess.
		l.errorf(s.pos(), hintFor(form), "unknown %s %s", cmp.Or(nouns[form.Def.Name], s.name), shorten(string(value)))
	default:
		l.errorf(s.pos(), hintFor(t), "%s cannot be %s", s.describe(), shorten(string(value)))
	}
}

// nouns are what messages call the schema's definitions, where the key would not do.
var nouns = map[string]string{
	"ToolgenTool": "a tool", "ToolgenError": "an error", "ToolgenExample": "an example", "ToolgenTarget": "a target",
	"ToolgenIgnore": "an ignore", "ToolgenArgument": "an argument", "ToolgenCredential": "a credential",
	"ToolgenTargetName": "target", "ToolgenKeySource": "source of keys", "ToolgenApprover": "approver", "ToolgenSeverity": "severity",
	"ToolgenPlace": "place", "ToolgenCredentialType": "type of credential",
}

// kindWords have the name of each kind, and how to write one.
var kindWords = map[model.Kind][2]string{
	model.String: {"a string", "write text in double quotes"}, model.Bool: {"a boolean", "write true or false"},
	model.List: {"a list", "write it in [ ]"}, model.Object: {"a struct", "write it in braces"},
	model.Int: {"an integer"}, model.Number: {"a number"},
}

// hintFor says what to write for a setting. The comment on a definition in the schema says it best.
func hintFor(t *model.Type) string {
	switch form := t.Resolve(); {
	case t.Def != nil && t.Def.Doc != "":
		return "write " + strings.ToLower(t.Def.Doc[:1]) + strings.TrimSuffix(t.Def.Doc[1:], ".")
	case form.Kind == model.Union:
		return hintFor(form.Branches[0])
	case form.Enum != nil:
		return oneOf(model.Texts(form.Enum))
	case form.Kind == model.Int:
		return fmt.Sprintf("write %s to %s", form.Min.Value, form.Max.Value)
	}
	return kindWords[t.Resolve().Kind][1]
}

// need returns a struct's key, and reports if that is left out. One that is
// misspelt has been reported already.
func (l *loader) need(s *setting, key, hint, format string, args ...any) *setting {
	isMeant := func(stray string) bool { return nearest(stray, []string{key}, "") != "" }
	if s.isValid && !s.key(key).isSet() && !slices.ContainsFunc(s.strays, isMeant) {
		l.errorf(s.pos(), hint, format, args...)
	}
	return s.key(key)
}

// typeNode returns a setting as it is in the build for types.
func (l *loader) typeNode(n *node) *node {
	if n.lifted == nil && n.parent == nil {
		n.lifted = l.nodeOf(l.types)
	} else if n.lifted == nil {
		outer, _ := l.typeNode(n.parent).value.Default()
		n.lifted = &node{in: n.in, name: n.name, parent: n.parent, value: outer.LookupPath(cue.MakePath(cue.Str(n.name).Optional()))}
	}
	return n.lifted
}

package defs

import (
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	cueliteral "cuelang.org/go/cue/literal"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/runtime/codec"
)

var (
	attributeNames = []string{"@pii", "@format", "@example", "@deprecated", "@go", "@host", "@nolint"}
	formats        = codec.Formats()

	// foreignAttributes belong to CUE, which acts on them itself, or to its tools.
	foreignAttributes = []string{"embed", "experiment", "extern", "if", "json", "jsonschema", "openapi", "protobuf", "tag", "toml", "yaml"}

	// experiments are those of CUE whose syntax the loader knows.
	experiments = []string{"explicitopen", "structcmp", "try"}
)

// argument returns the text in an attribute's brackets, without any quotes.
func argument(attr *ast.Attribute) string {
	_, body := attr.Split()
	body = strings.TrimSpace(strings.ReplaceAll(body, "\r", ""))
	if text, err := cueliteral.Unquote(body); err == nil {
		return text
	}
	return body
}

// arguments splits that text at its commas.
func arguments(attr *ast.Attribute) []string {
	return lists.Map(strings.Split(argument(attr), ","), func(part string) string { return strings.Trim(part, "\" \t\n") })
}

// readAttribute checks the spelling of an attribute in a field, or with none, in a file.
func (p *program) readAttribute(attr *ast.Attribute, field *ast.Field, file *ast.File) {
	name := attr.Name()
	p.hasPII = p.hasPII || name == "pii"
	isKnown, isImported := slices.Contains(attributeNames, "@"+name), !p.isOwn(attr.Pos())
	switch {
	case name == "experiment":
		for _, experiment := range lists.Without(arguments(attr), experiments) {
			p.errorf(attr.Pos(), oneOf(experiments), "the experiment %s is not supported", experiment)
		}
	case slices.Contains(foreignAttributes, name):
	case isImported && !slices.Contains(attributeNames, "@"+strings.ToLower(name)): // it may be another program's
	case !isKnown:
		p.errorf(attr.Pos(), nearestOf("@"+name, attributeNames), "unknown attribute @%s", name)
	case isImported && name != "host":
	case name == "nolint":
		p.readNolint(attr, choose[ast.Node](field == nil, file, field))
	default:
		p.checkPlacement(attr, field)
	}
}

func (p *program) readNolint(attr *ast.Attribute, carrier ast.Node) {
	for _, rule := range arguments(attr) {
		if rule == "" {
			p.errorf(attr.Pos(), "write @nolint(rule-id)", "@nolint names no rule")
		}
		p.ignores = append(p.ignores, model.Ignore{Pos: p.pos(attr.Pos()), Rule: rule, From: p.pos(carrier.Pos()), To: p.pos(carrier.End())})
	}
}

func (p *program) checkPlacement(attr *ast.Attribute, field *ast.Field) {
	switch name := attr.Name(); {
	case field == nil:
		p.errorf(attr.Pos(), "put it after a field's value, on the same line", "@%s stands on no field", name)
	case (name == "pii" || name == "host") && argument(attr) != "":
		p.errorf(attr.Pos(), "write @"+name+"()", "@%s takes no argument", name)
	case name == "host" && (!slices.Contains(field.Attrs, attr) || patternOf(field) != nil || !isRegular(field.Label)):
		p.errorf(attr.Pos(), hostHint, "@host has no meaning here")
	}
}

// attributesOf returns the attributes on n's declarations.
func attributesOf(n *node) (attrs []*ast.Attribute) {
	for _, field := range n.declarations() {
		attrs = append(attrs, field.Attrs...)
	}
	return attrs
}

func (o origin) attributes() []*ast.Attribute {
	if literal, ok := o.syntax.(*ast.StructLit); ok {
		return ofType[*ast.Attribute](literal.Elts)
	}
	return o.syntax.(*ast.Field).Attrs
}

// attributes returns all that bear on s, except those of the definition that it
// stands for, which has a type of its own to carry them.
func (s shape) attributes() (attrs []*ast.Attribute) {
	for _, o := range s.origins {
		attrs = append(attrs, o.attributes()...)
	}
	return attrs
}

// ownAttributes returns those on n's declarations and inside its own braces.
func (l *loader) ownAttributes(n *node) []*ast.Attribute {
	attrs := attributesOf(n)
	for _, s := range l.shapesOf(n) {
		for _, o := range s.origins {
			if !o.inherited {
				appendNew(&attrs, o.attributes()...)
			}
		}
	}
	return attrs
}

// allAttributes adds those of all that n refers to.
func (l *loader) allAttributes(n *node) []*ast.Attribute {
	attrs := attributesOf(n)
	for _, s := range l.opened(l.shapesOf(n)) {
		appendNew(&attrs, s.attributes()...)
	}
	return attrs
}

// named returns the attributes of one name.
func named(name string, attrs []*ast.Attribute) []*ast.Attribute {
	return lists.Keep(attrs, func(attr *ast.Attribute) bool { return attr.Name() == name })
}

// only reports the attributes that have no meaning on what they stand on.
func (l *loader) only(attrs []*ast.Attribute, what string, allowed ...string) {
	for _, attr := range attrs {
		if name := attr.Name(); name != "nolint" && slices.Contains(attributeNames, "@"+name) && !slices.Contains(allowed, name) {
			l.errorf(attr.Pos(), "move it to the field that it is meant for", "@%s has no meaning on %s", name, what)
		} else if name == "go" && l.goAttributes([]*ast.Attribute{attr}).bound != nil {
			l.errorf(attr.Pos(), "move it to a field or a definition", "@go(type=...) has no meaning on %s", what)
		}
	}
}

// A format is an @format on its way down to the strings that it applies to.
type format struct {
	attr *ast.Attribute
	name string
}

// formatOf returns the format that is handed down, or else the one among attrs.
func (l *loader) formatOf(attrs []*ast.Attribute, f format) format {
	for _, attr := range named("format", attrs) {
		switch name := argument(attr); {
		case !slices.Contains(formats, name):
			l.errorf(attr.Pos(), nearestOf(name, formats), "unknown format %q", name)
		case f.name == "":
			f = format{attr, name}
			l.unexplained = append(l.unexplained, func() {
				if !l.used[attr] {
					l.errorf(attr.Pos(), "put it on a string or a list of strings", "%s applies to no string here", attr.Text)
				}
			})
		case f.name != name:
			l.errorf(attr.Pos(), "keep one", "@format(%s) conflicts with @format(%s) at %s", name, f.name, l.pos(f.attr.Pos()))
		}
	}
	return f
}

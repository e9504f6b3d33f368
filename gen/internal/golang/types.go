package golang

import (
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"

	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/gen/internal/schema"
)

func writeTypes(f *jen.File, types []declaration) {
	for _, d := range types {
		doc := d.doc
		switch t := d.typ; {
		case d.alias, t.Bound != nil:
		case t.Kind == model.Union:
			doc = paragraphs(doc, "Exactly one of its fields is set.")
		case t.Kind == model.String || t.Kind == model.Int || t.Kind == model.Number:
			if len(t.Enum) == 0 {
				doc = paragraphs(doc, schema.TypeProse(t))
			}
		}
		f.Add(documented(deprecate(doc, d.deprecated), jen.Type().Id(d.name).Add(typeBody(d)))).Line()
		if !d.alias && d.typ.Bound == nil && len(d.typ.GoEnum) > 0 {
			f.Comment("The values of " + d.name + ".")
			f.Const().DefsFunc(func(g *jen.Group) {
				for i, name := range d.typ.GoEnum {
					v := d.typ.Enum[i]
					g.Add(documented(d.typ.EnumDocs[v], jen.Id(name).Id(d.name).Op("=").Add(constant(d.typ, v))))
				}
			})
		}
		if d.errorCode != "" {
			f.Func().Params(jen.Id(d.name)).Id("Error").Params().String().Add(returns(jen.Lit(d.errorCode))).Line()
		}
	}
}

// returns is a function body that fits on the line of its signature.
func returns(result jen.Code) jen.Code { return jen.Op("{").Return(result).Op("}") }

func typeBody(d declaration) jen.Code {
	switch t := d.typ; {
	case d.alias && d.ofTool:
		return jen.Op("=").Add(typeOf(t).code())
	case d.alias:
		return jen.Op("=").Add(nonNullType(t).code())
	case t.Bound != nil:
		return jen.Op("=").Add(existingType(t.Bound).code())
	case check.IsStruct(t):
		return jen.StructFunc(func(g *jen.Group) { structFields(g, t) })
	default:
		return literalType(t).code()
	}
}

func structFields(g *jen.Group, t *model.Type) {
	for _, f := range t.Fields {
		g.Add(documented(deprecate(fieldDoc(f), f.Deprecated), jen.Id(f.GoName).Add(fieldType(f).code()).Tag(jsonTag(f))))
	}
	if t.Rest != nil {
		g.Comment("Extra holds all other members.")
		g.Id("Extra").Map(jen.String()).Add(typeOf(t.Rest).code()).Tag(map[string]string{"json": "-"})
	}
	for i, elem := range t.Elems {
		g.Add(documented(elem.Doc, jen.Id(check.ItemField(i)).Add(typeOf(elem).code())))
	}
	if t.Items != nil {
		g.Id("Rest").Index().Add(typeOf(t.Items).code())
	}
	for i, branch := range t.Branches {
		g.Add(documented(branch.Doc, jen.Id(t.GoFields[i]).Add(orNil(branch).code())))
	}
}

// fieldDoc adds what a handler may rely on, unless the field's type says it.
func fieldDoc(f *model.Field) string {
	said := *f
	switch t := *f.Type; {
	case isNamed(&t):
		said.Type = &model.Type{Kind: model.Any}
	case t.Kind == model.List && isNamed(t.Items):
		t.Items = &model.Type{Kind: model.Any}
		said.Type = &t
	}
	return f.Doc + "\n" + schema.Prose(&said)
}

func isNamed(t *model.Type) bool { return t.GoName != "" || t.Kind == model.Ref }

// jsonTag returns no tag for a name that a tag cannot hold. MarshalJSON, which
// does the work, can write any name.
func jsonTag(f *model.Field) map[string]string {
	unfit := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~", r)
	}
	switch {
	case f.Name == "" || f.Name == "-" || strings.ContainsFunc(f.Name, unfit):
		return nil
	case f.Optional():
		return map[string]string{"json": f.Name + ",omitzero"}
	default:
		return map[string]string{"json": f.Name}
	}
}

func constant(t *model.Type, v model.Value) jen.Code {
	if t.Kind == model.String {
		return jen.Lit(v.Text())
	}
	return number(v)
}

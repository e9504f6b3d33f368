package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/httpspec"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// A requestBuilder makes one operation's types, and the request that carries them.
type requestBuilder struct {
	*operation
	*graph
	*reporter
	httpspec.Request
	members map[string][]*place // the schemas of the body's members
	lost    []remark            // about the tool as a whole
}

// input returns the parameters joined with the body's members. If the body has
// none to offer, it is one more argument.
func (b *requestBuilder) input() *model.Type {
	content := b.lowerBody()
	forms := b.formsOf(content)
	if forms != nil {
		_, b.members, _ = membersIn(b.shapeOf(b.body.schema).objects)
	}
	taken := map[string]bool{}
	for _, form := range forms {
		b.takeKey(form.Type)
		for _, f := range form.Type.Fields {
			if !taken[f.Name] {
				taken[f.Name] = true
				b.Arguments = append(b.Arguments, b.member(f))
			}
		}
	}
	arguments := b.lowerParameters(taken)
	if content != nil && forms == nil {
		arguments.Type.Fields = append(arguments.Type.Fields, b.wholeBody(content, taken))
	}
	b.finishRequest(len(taken) > len(b.parameters))
	branches := lists.Map(forms, func(form *model.Definition) *model.Type { return ref(b.join(arguments, form)) })
	switch len(branches) {
	case 0:
		return ref(arguments)
	case 1:
		return branches[0]
	}
	return nameless(model.Type{Kind: model.Union, Branches: branches})
}

// finishRequest settles what depends on all the arguments.
func (b *requestBuilder) finishRequest(bodyHasArguments bool) {
	b.keepOffOtherServer()
	isSent := bodyHasArguments || b.Idempotency.In == httpspec.Body
	if b.body != nil && (isSent || b.body.required && b.DefaultPlace() == httpspec.Body) {
		b.ContentType = b.body.contentType
	}
	if key := b.options.IdempotencyKey; key != "" && b.Idempotency.In == "" && methodEffects[b.Method] == model.NonIdempotentWrite {
		b.Idempotency = httpspec.Idempotency{In: httpspec.Header, WireName: key}
	}
}

// lower returns the type of the schema that read builds, or nil if no value fits.
func (b *requestBuilder) lower(read func(*parser) *schema) *model.Definition {
	const baseSteps, stepsPerSchema = 10_000, 400
	p := &parser{reporter: b.reporter, document: b.document, root: b.root}
	s := p.parse(read)
	l := lowerer{graph: b.graph, reporter: b.reporter, close: true, request: true, steps: baseSteps + stepsPerSchema*len(p.order)}
	return l.lenientRoot(s)
}

// lowerBody returns nil if there is none.
func (b *requestBuilder) lowerBody() *model.Definition {
	switch {
	case b.body == nil:
		return nil
	case httpspec.Encoding(b.body.contentType) == "" && !b.isScalarText():
		if schema, _ := b.resolve(b.body.schema); b.shapeOf(schema).objects != nil || schema.first("minLength", "maxLength").given() {
			b.lost = append(b.lost, b.lose(schema, "not enforced: the schema of a body of %s, which is sent as it is given", brief(b.body.contentType)))
		}
		return anonymous(&model.Type{Kind: model.String})
	case !b.body.schema.given():
		return anything().Def
	}
	why := "toolgen refuses it: " + b.bodyRefused
	if b.bodyRefused == "" {
		if def := b.lower(func(p *parser) *schema { return p.schema(b.body.schema) }); def != nil {
			return def
		}
		why = "it admits no value"
	}
	b.lost = append(b.lost, b.lose(b.body.schema, "not enforced: the whole of the body (%s)", why))
	return anything().Def
}

// isScalarText reports whether the body is the text of one value, whose schema then applies.
func (b *requestBuilder) isScalarText() bool {
	return isText(b.body.contentType) && b.shapeOf(b.body.schema).kinds&(model.Lists|model.Objects) == 0
}

// formsOf returns the objects that a body can be, or nil if it can be something
// whose members have no names.
func (b *requestBuilder) formsOf(body *model.Definition) []*model.Definition {
	var forms []*model.Definition
	var remarks []remark
	seen := map[*model.Definition]bool{}
	var add func(*model.Definition) bool
	add = func(def *model.Definition) bool {
		if seen[def] {
			return true
		}
		seen[def], remarks = true, append(remarks, b.remarks[def]...)
		switch t := def.Type; t.Kind {
		case model.Ref, model.Union:
			return lists.All(children(def), add)
		case model.Object:
			forms = append(forms, anonymous(new(*t)))
			return t.Rest == nil || len(t.Fields) > 0 && b.DefaultPlace() == httpspec.Body
		}
		return def.Type.Kind == model.Null
	}
	if body == nil || !add(body) {
		return nil
	}
	b.lost = append(b.lost, remarks...)
	return forms
}

// takeKey removes the member that is the API's idempotency key, since the
// runtime supplies that.
func (b *requestBuilder) takeKey(form *model.Type) {
	i := slices.IndexFunc(form.Fields, func(f *model.Field) bool {
		return f.Type.Resolve().Kind == model.String && isKey(f.Name, f.Doc, b.options)
	})
	if i < 0 || !b.effect().Writes() {
		return
	}
	schemas := b.members[form.Fields[i].Name]
	if !lists.All(schemas, b.takesOperationID) {
		return
	}
	key := httpspec.Idempotency{In: httpspec.Body, WireName: form.Fields[i].Name, UUID: slices.ContainsFunc(schemas, b.needsUUID)}
	if b.Idempotency.In == "" || b.Idempotency == key {
		b.Idempotency, form.Fields = key, slices.Concat(form.Fields[:i], form.Fields[i+1:])
	}
}

const fileNote = "The file's text, or a data: URL such as data:image/png;name=cat.png;base64,..."

// member says how a member of the body is sent, and tells the model of a file's form.
func (b *requestBuilder) member(f *model.Field) httpspec.Argument {
	a, encoding := b.body.styles[f.Name], httpspec.Encoding(b.body.contentType)
	a.Name, a.In, a.WireName = f.Name, httpspec.Body, ""
	kinds := kindsOfType(f.Type)
	switch {
	case encoding == httpspec.JSONType:
		return httpspec.Argument{Name: f.Name, In: httpspec.Body}
	case encoding == httpspec.MultipartType:
		a.File = kinds&(model.Strings|model.Lists) != 0 && b.isFile(b.members[f.Name])
	case a.Style == "" && a.Explode == nil && (kinds&^model.Nulls == model.Objects || httpspec.Encoding(a.ContentType) == httpspec.JSONType):
		a.Style = httpspec.JSON
	}
	if encoding != httpspec.MultipartType {
		a.ContentType = ""
	}
	if a.File {
		f.Doc = paragraphs(f.Doc, fileNote)
	}
	return plain(a, kinds)
}

// plain drops the style of a value that every style of a form writes alike.
func plain(a httpspec.Argument, kinds model.Kinds) httpspec.Argument {
	if kinds&(model.Lists|model.Objects) == 0 && a.Style != httpspec.JSON {
		a.Explode = nil
		if a.In != httpspec.Path {
			a.Style = ""
		}
	} else {
		a.Style = cmp.Or(a.Style, httpspec.Styles(a.In)[0])
	}
	return a
}

func kindsOfType(t *model.Type) (kinds model.Kinds) {
	for _, alternative := range model.Alternatives(t) {
		kinds |= model.KindsOf(alternative.Kind)
	}
	return kinds
}

func (b *requestBuilder) wholeBody(content *model.Definition, taken map[string]bool) *model.Field {
	b.Body = freeName("body", "request_", taken)
	f := &model.Field{Name: b.Body, Doc: b.body.doc, Type: ref(content), Required: b.body.required}
	switch media := b.body.contentType; {
	case httpspec.Encoding(media) != "":
	case isText(media):
		f.Doc = paragraphs(f.Doc, "Text of the type "+media+".")
	default:
		f.Doc = paragraphs(f.Doc, fileNote)
		if media != bytesType {
			f.Doc += "\nIt must be of the type " + media + "."
		}
		b.Arguments = append(b.Arguments, httpspec.Argument{Name: b.Body, In: httpspec.Body, File: true})
	}
	return f
}

func freeName(name, prefix string, taken map[string]bool) string {
	for taken[name] {
		name = prefix + name
	}
	taken[name] = true
	return name
}

// lowerParameters returns an object with a field for each. One whose name is
// taken gets its place in front.
func (b *requestBuilder) lowerParameters(taken map[string]bool) *model.Definition {
	arguments := make([]httpspec.Argument, len(b.parameters))
	for i, p := range b.parameters {
		arguments[i] = p.Argument
		arguments[i].Name = freeName(p.WireName, string(p.In)+"_", taken)
	}
	def := b.lower(func(p *parser) *schema {
		object := p.clause(b.at, model.Objects)
		object.properties, object.additional = map[string]*schema{}, p.schema(b.at.with(jsontree.NewBool(false)))
		for i, each := range b.parameters {
			name := arguments[i].Name
			object.names, object.properties[name] = append(object.names, name), p.parameter(each)
			if each.required {
				object.required = append(object.required, name)
			}
		}
		return &schema{at: b.at, clauses: []*clause{object}}
	})
	var renames []string
	for _, a := range arguments {
		if f := def.Type.Field(a.Name); f != nil {
			b.Arguments = append(b.Arguments, plain(a, kindsOfType(f.Type)))
		}
		if a.In == httpspec.Path {
			renames = append(renames, "{"+a.WireName+"}", "{"+a.Name+"}", "{"+a.WireName+"...}", "{"+a.Name+"...}")
		}
	}
	b.Path = strings.NewReplacer(renames...).Replace(b.Path)
	return def
}

// parameter returns its schema without null, which a URL or a header cannot say.
func (p *parser) parameter(of *parameter) *schema {
	s := &schema{at: of.at, parts: []*schema{p.schema(of.schema)}, notes: notes{doc: of.doc, deprecated: of.at.Get("deprecated").IsTrue()}}
	if example := of.at.child("example"); example.given() {
		s.examples = []*place{example}
	}
	if p.document.shapeOf(of.schema).nullable {
		s.clauses = []*clause{p.clause(of.at, model.AllKinds&^model.Nulls)}
	}
	if of.template != "" {
		fits := p.clause(of.at, model.Strings)
		fits.addLimits("=~", templatePattern(of.template))
		s.clauses = append(s.clauses, fits)
	}
	p.order = append(p.order, s)
	return s
}

// join puts the parameters before the members of one form of the body.
func (b *requestBuilder) join(parameters, form *model.Definition) *model.Definition {
	t := form.Type
	t.Nullable, t.Fields = false, slices.Concat(parameters.Type.Fields, t.Fields)
	b.remarks[form] = b.remarks[parameters]
	added := model.Count(parameters.Type)
	if t.Size != (model.Size{}) && added.Min != *added.Max {
		b.lost = append(b.lost, b.lose(b.body.schema, "not enforced in full: how many members the body has (optional parameters count too)"))
	}
	if t.Size.Min > 0 {
		t.Size.Min += added.Min
	}
	if t.Size.Max != nil {
		t.Size.Max = new(*t.Size.Max + *added.Max)
	}
	return form
}

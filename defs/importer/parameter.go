package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/httpspec"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// formData is where Swagger puts the members of a form.
const formData httpspec.Place = "formdata"

// A parameter is a value that a request carries outside its body, or in
// Swagger, inside it too.
type parameter struct {
	httpspec.Argument
	at, schema *place
	doc        string
	required   bool
	template   string // of the path, if it has one for this value
}

// readParameters lists the path's and the operation's, which override those.
func (o *operation) readParameters() error {
	var all []*parameter
	position := map[[2]string]int{}
	for _, owner := range []*place{o.item, o.at} {
		for _, entry := range owner.child("parameters").children() {
			at, err := o.resolve(entry)
			if err != nil {
				return err
			}
			p := o.parameterAt(at)
			p.doc = cmp.Or(tidy(entry.Get("description").Str()), p.doc)
			slot := [2]string{string(p.In), p.WireName}
			if p.In == httpspec.Header {
				slot[1] = strings.ToLower(p.WireName)
			}
			if i, known := position[slot]; known {
				all[i] = p
			} else {
				position[slot], all = len(all), append(all, p)
			}
		}
	}
	for _, p := range slices.Concat(o.undeclaredInPath(all), all) {
		if o.isArgument(p) {
			o.parameters = append(o.parameters, p)
		}
	}
	return nil
}

// notSchema are the keys of a parameter that are not its schema's, as in Swagger the others are.
var notSchema = lists.Set(strings.Fields(
	"name in required description deprecated allowEmptyValue collectionFormat style explode allowReserved example examples"))

func (o *operation) parameterAt(at *place) *parameter {
	p := &parameter{at: at, schema: at.child("schema"), doc: tidy(at.Get("description").Str())}
	p.WireName, p.In = textOf(at.child("name")), httpspec.Place(strings.ToLower(at.Get("in").Str()))
	p.required = unquoted(at.Get("required")).IsTrue() || p.In == httpspec.Path
	if p.In == httpspec.Path {
		p.WireName = strings.Trim(p.WireName, "+*")
	}
	o.readStyle(&p.Argument, at)
	for _, media := range at.child("content").children() {
		p.schema = media.child("schema")
		if httpspec.Encoding(media.key) == httpspec.JSONType {
			p.Style = httpspec.JSON
		}
	}
	if p.schema.given() {
		return p
	}
	inline := jsontree.NewObject()
	for key, value := range at.Members() {
		if !notSchema[key] && key != "content" && key != "schema" {
			inline.Set(key, value)
		}
	}
	if !inline.Has("type") && !inline.Has("items") && p.In != httpspec.Body && p.Style != httpspec.JSON {
		inline.Set("type", jsontree.NewString("string"))
	}
	p.schema = at.with(inline)
	return p
}

var collectionFormats = map[string]httpspec.Style{"ssv": httpspec.SpaceDelimited, "tsv": httpspec.TabDelimited, "pipes": httpspec.PipeDelimited}

// readStyle reads how a parameter, or a member of a form, is written.
func (o *operation) readStyle(a *httpspec.Argument, at *place) {
	a.Style = httpspec.Style(at.Get("style").Str())
	if explode := unquoted(at.Get("explode")); explode.Kind() == jsontree.Bool {
		a.Explode = new(explode.IsTrue())
	}
	if format := at.Get("collectionFormat").Str(); o.isSwagger() && at.Get("type").Str() == "array" {
		a.Style, a.Explode = collectionFormats[format], new(format == "multi")
	}
	if a.Style != "" && !slices.Contains(httpspec.Styles(a.In), a.Style) {
		o.warn(at, "the %s has no style %q; sent in its usual one", a.In, brief(a.Style))
		a.Style = ""
	}
}

// placeholders returns the names in the path's braces.
func (o *operation) placeholders() []string {
	pieces, _ := httpspec.SplitPath(o.Path)
	names := lists.Map(pieces, func(piece httpspec.Piece) string { return piece.Argument })
	return lists.Without(lists.Distinct(names), []string{""})
}

var textSchema = jsontree.MustParse(`{"type": "string"}`)

func (o *operation) undeclaredInPath(declared []*parameter) []*parameter {
	var missing []*parameter
	for _, name := range o.placeholders() {
		if !slices.ContainsFunc(declared, func(p *parameter) bool { return p.In == httpspec.Path && p.WireName == name }) {
			o.warn(o.at, "the path's {%s} is not declared; read as a string", brief(name))
			p := &parameter{at: o.at, schema: o.at.with(textSchema), required: true}
			p.In, p.WireName = httpspec.Path, name
			missing = append(missing, p)
		}
	}
	return missing
}

// isArgument reports whether the model supplies a parameter. If the request gets
// it in another way, that is arranged here.
func (o *operation) isArgument(p *parameter) bool {
	switch p.In {
	case httpspec.Body, formData:
		return true
	case httpspec.Path:
		o.readTemplate(p)
		used := slices.Contains(o.placeholders(), p.WireName)
		if !used {
			o.warn(p.at, "ignored: the path has no {%s}", brief(p.WireName))
		}
		return used
	case httpspec.Query:
		o.Path = withoutFixed(o.Path, p.WireName)
	case httpspec.Header, httpspec.Cookie:
	default:
		o.lose(p.at, "not sent: a parameter is in the path, the query, a header or a cookie")
		return false
	}
	return o.isLeftToModel(p)
}

// isLeftToModel is isArgument for the query, the headers and the cookies.
func (o *operation) isLeftToModel(p *parameter) bool {
	switch {
	case !httpspec.IsName(p.In, p.WireName):
		o.lose(p.at, "not sent: %q is no name in the %s", brief(p.WireName), p.In)
		return false
	case !httpspec.CanCarry(p.In, p.WireName) || p.In == httpspec.Header && strings.EqualFold(p.WireName, "Accept"):
		return false // the request has its own
	case o.takesKey(p), o.takesCredential(p), o.fixHeader(p):
		return false
	case p.WireName == "_method" || p.In == httpspec.Header && methodOverride.MatchString(letters(p.WireName)):
		o.lose(p.at, "not sent: with %q a call could choose its own method, and so its effect", brief(p.WireName))
		return false
	}
	return true
}

var methodOverride = regexp.MustCompile(`methodoverride$|^xhttpmethod$`)

// withoutFixed takes a parameter out of a query that is written in the path.
func withoutFixed(path, name string) string {
	path, query, _ := strings.Cut(path, "?")
	pairs := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool { return strings.HasPrefix(pair+"=", name+"=") })
	return strings.TrimSuffix(path+"?"+strings.Join(pairs, "&"), "?")
}

// fixHeader sets a header that leaves the model no choice, and reports whether
// it did. The API's version counts as such, since the document describes only one.
// A version that is a bare number may be that of a record, for optimistic locking.
func (o *operation) fixHeader(p *parameter) bool {
	schema, _ := o.resolve(p.schema) // a fault is reported with the arguments
	value := schema.child("const")
	if values := schema.child("enum").children(); len(values) == 1 {
		value = values[0]
	}
	name, isCounter := letters(p.WireName), strings.Trim(textOf(schema.child("default")), "0123456789") == ""
	isVersion := strings.HasSuffix(name, "version") && (value.given() || strings.Contains(name, "api") || !isCounter)
	if isVersion && !value.given() {
		value = schema.child("default")
	}
	if p.In != httpspec.Header || textOf(value) == "" || !p.required && !isVersion {
		return false
	}
	o.Headers[p.WireName] = textOf(value)
	return true
}

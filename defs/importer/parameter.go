package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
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
	switch {
	case !httpspec.IsName(p.In, p.WireName):
		o.lose(p.at, "not sent: %q is no name in the %s", brief(p.WireName), p.In)
		return false
	case !httpspec.CanCarry(p.In, p.WireName) || p.In == httpspec.Header && strings.EqualFold(p.WireName, "Accept"):
		return false // the request has its own
	case p.In == httpspec.Header && o.Idempotency.In == "" && o.isKey(p.WireName, p.doc) && o.takesOperationID(p.schema):
		o.Idempotency = httpspec.Idempotency{In: httpspec.Header, WireName: p.WireName, UUID: o.needsUUID(p.schema)}
		return false
	}
	if o.takesCredential(p) || o.fixHeader(p) {
		return false
	}
	if p.WireName == "_method" || p.In == httpspec.Header && methodOverride.MatchString(letters(p.WireName)) {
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
// it did. A version counts as such, since the document describes only one.
func (o *operation) fixHeader(p *parameter) bool {
	schema, _ := o.resolve(p.schema) // a fault is reported with the arguments
	value := schema.child("const")
	if values := schema.child("enum").children(); len(values) == 1 {
		value = values[0]
	}
	isVersion := strings.HasSuffix(letters(p.WireName), "version")
	if isVersion && !value.given() {
		value = schema.child("default")
	}
	if p.In != httpspec.Header || textOf(value) == "" || !p.required && !isVersion {
		return false
	}
	o.Headers[p.WireName] = textOf(value)
	return true
}

var (
	keyName       = regexp.MustCompile(`idempoten(cy|ce|t)(key|token|id|requestid)$|^(paypalrequestid|repeatabilityrequestid)$`)
	likelyKeyName = regexp.MustCompile(`(requestid|clienttoken|requesttoken)$`)
	saysKey       = regexp.MustCompile(`(?i)\bidempoten`)
)

// isKey reports whether a header or a member is the API's idempotency key. A
// wrong yes would have a write sent twice, so a vague name needs its description.
func (o *operation) isKey(name, doc string) bool {
	if declared := o.options.IdempotencyKey; declared != "" {
		return strings.EqualFold(name, declared)
	}
	return keyName.MatchString(letters(name)) || likelyKeyName.MatchString(letters(name)) && saysKey.MatchString(doc)
}

// The two forms of the keys that the runtime sends.
const (
	operationID   = "op_0123456789abcdef01234567"
	operationUUID = "01234567-89ab-4def-8123-456789abcdef"
)

// takesOperationID reports whether a key's schema admits what the runtime sends.
func (o *operation) takesOperationID(at *place) bool {
	if !o.admitsKey(at, operationID) && !o.admitsKey(at, operationUUID) && o.options.IdempotencyKey == "" {
		o.warn(at, "this idempotency key can be neither a UUID nor an id such as %s, so it stays an argument", operationID)
		return false
	}
	return true
}

func (o *operation) needsUUID(at *place) bool {
	return !o.admitsKey(at, operationID) && o.admitsKey(at, operationUUID)
}

func (o *operation) admitsKey(at *place, key string) bool {
	at, _ = o.resolve(at) // one that cannot be read limits nothing
	shortest, _ := strconv.Atoi(at.Get("minLength").String())
	longest, err := strconv.Atoi(at.Get("maxLength").String())
	fits := shortest <= len(key) && (err != nil || longest >= len(key))
	if pattern, err := regexp.Compile(at.Get("pattern").Str()); err == nil {
		fits = fits && pattern.MatchString(key)
	}
	return fits && (key == operationUUID || !strings.HasPrefix(at.Get("format").Str(), "uuid"))
}

package defs

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/httpspec"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// A requestReader reads one tool's `http`, and holds it against the input.
type requestReader struct {
	*loader
	model.Request
	keys    *setting
	line    *setting      // the method and the path
	inputs  []*model.Type // the input, or each branch of it
	names   []string      // of their fields
	inPath  []string
	carried map[wireSlot]string
}

// A wireSlot is a name in a part of a request. It can carry only one thing.
type wireSlot struct {
	in   httpspec.Place
	name string
}

func slotOf(in httpspec.Place, name string) wireSlot {
	return wireSlot{in, choose(in == httpspec.Header, strings.ToLower(name), name)}
}

// request reads a tool's `http`. It needs the tool's effect and a sound input.
func (l *loader) request(tool *model.Tool, s *setting) *model.Request {
	line := s
	if s.text == "" {
		line = l.need(s, "request", `add request: "GET /orders/{id}", or another`, "http has no request")
	}
	if !line.isValid {
		return nil
	}
	if tool.Atomic {
		l.errorf(s.pos(), "remove atomic", "an HTTP request cannot commit with the store's transaction")
	}
	r := &requestReader{loader: l, keys: s, line: line, inputs: rootTypes(tool.Input), names: argumentsOf(tool.Input), carried: map[wireSlot]string{}}
	own := l.httpSettings(s)
	r.BaseURL, r.Headers, r.Auth, r.Style = own.BaseURL, own.Headers, own.Auth, cmp.Or(own.style, l.http.style)
	r.readLine()
	r.readBody()
	r.reserveSlots()
	isKeyedPost := r.Method == "POST" && own.idempotency.In != "" // an API may require the key of a search too
	if tool.Effect.Writes() || isKeyedPost {
		r.readIdempotency(own.idempotency)
	}
	r.readArguments()
	r.readContentType(own.contentType)
	for _, a := range r.Arguments {
		r.checkArgument(a)
	}
	if tool.Output != nil {
		r.Reply = choose(tool.Output.Resolve().Kind == model.String, httpspec.TextReply, httpspec.JSONReply)
	}
	return new(r.Request)
}

func (r *requestReader) readLine() {
	method, path, _ := strings.Cut(r.line.text, " ")
	r.Method, r.Path = method, strings.TrimSpace(path)
	pieces, query := httpspec.SplitPath(r.Path)
	fixed, err := url.ParseQuery(query)
	if err != nil || strings.ContainsAny(query, "{}") {
		r.errorf(r.line.pos(), `write fixed text such as ?format=csv; an argument gets there by in: "query"`, "the request's query will not do")
	}
	for name := range fixed {
		r.carried[slotOf(httpspec.Query, name)] = "a fixed value"
	}
	for _, piece := range pieces {
		alwaysHasIt := func(input *model.Type) bool {
			f := input.Field(piece.Argument)
			return f != nil && !f.Optional() && !f.Type.Nullable
		}
		switch name := piece.Argument; {
		case strings.ContainsAny(piece.Text, "{}"):
			r.errorf(r.line.pos(), hintFor(schemaTypes()["RequestLine"]), "the path has a brace that is no part of a placeholder")
		case name != "" && r.isArgument(r.line.node, name, r.names) && !lists.All(r.inputs, alwaysHasIt):
			r.errorf(r.line.pos(), "write "+name+"!: and a type without null", "the path needs %s, which a call can leave out", name)
		}
		r.inPath = append(r.inPath, piece.Argument)
	}
}

func (r *requestReader) readBody() {
	body := r.keys.key("body")
	r.Body = body.text
	if body.isValid && r.isArgument(body.node, r.Body, r.names) && slices.Contains(r.inPath, r.Body) {
		r.errorf(body.pos(), "name another argument", "%s is in the path, and cannot be the body too", r.Body)
	}
}

// reserveSlots notes the headers and the credentials that the request carries.
func (r *requestReader) reserveSlots() {
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(r.Headers)), maps.Keys(r.http.Headers)) {
		r.carried[slotOf(httpspec.Header, name)] = "a fixed value"
	}
	for _, name := range secretHeaders {
		r.carried[slotOf(httpspec.Header, name)] = "credentials"
	}
	used := slices.Concat(choose(r.Auth == nil, r.http.Auth, r.Auth)...)
	for _, c := range r.http.Credentials {
		if slices.Contains(used, c.Name) {
			r.carried[slotOf(c.In, c.WireName)] = "the credential " + c.Name
		}
	}
}

func (r *requestReader) takeSlot(n *node, in httpspec.Place, name, what string) {
	if other, taken := r.carried[slotOf(in, name)]; taken {
		r.errorf(n.pos(), "remove one, or give it another name on the wire", "%s in the %s would carry both %s and %s", quote(name), in, other, what)
	}
	r.carried[slotOf(in, name)] = what
}

// APIs ignore keys on the methods that HTTP calls idempotent, so the toolset's is for the others.
func (r *requestReader) readIdempotency(own httpspec.Idempotency) {
	at := r.keys.key("idempotency").node
	r.Idempotency = choose(at == nil && (r.Method == "POST" || r.Method == "PATCH"), r.http.idempotency, own)
	if r.Idempotency.In == httpspec.Body && r.Body != "" {
		r.errorf(cmp.Or(at, r.keys.key("body").node).pos(), "send the body's members as arguments, or write idempotency: false",
			"the body is the argument %s, so it has no room for the idempotency field", r.Body)
	}
	if r.Idempotency.In != "" {
		r.takeSlot(cmp.Or(at, r.line.node), r.Idempotency.In, r.Idempotency.WireName, "the idempotency key")
	}
}

func (r *requestReader) readArguments() {
	listed := r.keys.key("arguments")
	for _, entry := range listed.parts {
		isHidden := slices.ContainsFunc(r.inputs, func(input *model.Type) bool { return slices.Contains(r.forbidden[input], entry.name) })
		if !isHidden { // by a team, from an imported tool
			r.isArgument(entry.node, entry.name, r.names)
		}
	}
	for _, name := range r.names {
		s := listed.key(name)
		a := httpspec.Argument{
			Name: name, In: r.placeOf(name, s.key("in")), WireName: s.key("name").text, Style: httpspec.Style(s.key("style").text),
			Explode: s.key("explode").ifSet(), File: s.key("file").isTrue(), ContentType: r.contentType(s.key("content_type")),
		}
		if styles := httpspec.Styles(a.In); a.Style != "" && !slices.Contains(styles, a.Style) {
			r.errorf(s.key("style").pos(), oneOf(styles), "unknown %s style %q", a.In, a.Style)
		}
		r.Arguments = append(r.Arguments, a)
	}
}

func (r *requestReader) placeOf(name string, in *setting) httpspec.Place {
	var given httpspec.Place // by the path or by `body`
	if slices.Contains(r.inPath, name) {
		given = httpspec.Path
	} else if name == r.Body {
		given = httpspec.Body
	}
	asked := httpspec.Place(in.text)
	switch {
	case asked == "" || asked == given:
	case given != "":
		r.errorf(in.pos(), "remove in", "%s is in the %s already", name, given)
	case asked == httpspec.Path:
		r.errorf(in.pos(), "write {"+name+"} in the request", "the path has no place for %s", name)
	case asked == httpspec.Body && r.Body != "":
		r.errorf(in.pos(), "send it in the query, or remove body", "the body is the argument %s, so it has no room for %s", r.Body, name)
	}
	return cmp.Or(given, asked, r.DefaultPlace())
}

func (r *requestReader) readContentType(own string) {
	isOpen := slices.ContainsFunc(r.inputs, func(t *model.Type) bool { return t.Rest != nil })
	hasBody := r.Idempotency.In == httpspec.Body || isOpen && r.DefaultPlace() == httpspec.Body ||
		slices.ContainsFunc(r.Arguments, func(a httpspec.Argument) bool { return a.In == httpspec.Body })
	r.ContentType = choose(hasBody, cmp.Or(own, r.http.contentType, httpspec.JSONType), own)
	if r.ContentType != "" && r.Body == "" && httpspec.Encoding(r.ContentType) == "" {
		r.errorf(cmp.Or(r.keys.key("content_type").node, r.line.node).pos(), `add body: and the name of the argument that holds it`,
			"a body of %s cannot be made of members", r.ContentType)
	}
}

func (r *requestReader) checkArgument(a httpspec.Argument) {
	at := r.keys.key("arguments").key(a.Name)
	at = choose(at.isSet(), at, r.line)
	encoding, isWhole := httpspec.Encoding(r.ContentType), a.Name == r.Body
	if a.In != httpspec.Path && !isWhole {
		r.checkWireName(at, a.In, cmp.Or(a.WireName, a.Name))
		r.takeSlot(at.node, a.In, cmp.Or(a.WireName, a.Name), "the argument "+a.Name)
	}
	isForm := encoding == httpspec.FormType || encoding == httpspec.MultipartType
	switch {
	case a.File || a.ContentType != "":
		r.checkPart(at, a, encoding)
	case isWhole && isForm && !r.isOfKind(a.Name, model.Object, false):
		r.errorf(at.pos(), "make it a struct", "a form needs named members, and %s has none", a.Name)
	}
	if (a.Style != "" || a.Explode != nil) && a.In == httpspec.Body && !isForm {
		r.errorf(at.pos(), `remove style and explode, or write content_type: "form"`, "a body of %s has no styles", r.ContentType)
	}
}

// checkPart checks an argument that is a file, or has its own content_type.
func (r *requestReader) checkPart(at *setting, a httpspec.Argument, encoding string) {
	isPart := a.In == httpspec.Body && a.Name != r.Body && encoding == httpspec.MultipartType
	switch {
	case a.File && !isPart && (a.Name != r.Body || encoding != ""):
		r.errorf(at.pos(), `write content_type: "multipart", or make it the body with the file's media type`, "the file %s has no place in this request", a.Name)
	case a.File && !r.isOfKind(a.Name, model.String, isPart):
		r.errorf(at.pos(), "make it a string, which holds text or a data: URL", "%s cannot be a file", a.Name)
	case a.ContentType != "" && !isPart:
		r.errorf(at.pos(), "remove it, or set the request's content_type", "only a part of a multipart body has its own content_type")
	}
}

// isOfKind reports whether an argument's values, or perhaps its items, can be of a kind.
func (r *requestReader) isOfKind(name string, kind model.Kind, orItems bool) bool {
	types := typesAt(r.inputs, func(input *model.Type) *model.Type {
		return choose(input.Field(name) == nil, nil, memberOf(input, name))
	})
	if orItems {
		types = append(types, typesAt(types, func(list *model.Type) *model.Type { return list.Items })...)
	}
	return slices.ContainsFunc(types, func(t *model.Type) bool { return t.Kind == kind || t.Kind == model.Any })
}

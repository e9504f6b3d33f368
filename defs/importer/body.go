package importer

import (
	"cmp"
	"mime"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/httpspec"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// A body is what an operation takes, in the media type that suits a tool best.
type body struct {
	contentType string
	schema      *place
	styles      map[string]httpspec.Argument // of a form's members
	doc         string
	required    bool
}

func (o *operation) readBody() error {
	at, err := o.resolve(o.at.child("requestBody"))
	if err != nil {
		return err
	}
	o.readSwaggerBody()
	content := at.child("content")
	if content.Len() == 0 || content.Kind() != jsontree.Object {
		return nil
	}
	offered := bestMedia(content.Keys())
	o.body = &body{
		contentType: exactMedia(offered), schema: o.withChildren(content.child(offered).child("schema")), styles: map[string]httpspec.Argument{},
		doc: tidy(at.Get("description").Str()), required: unquoted(at.Get("required")).IsTrue(),
	}
	if strings.HasPrefix(offered, "*/*") && o.shapeOf(o.body.schema).binary {
		o.body.contentType = bytesType
	} else if o.body.contentType == bytesType && offered != bytesType {
		o.warn(content, "a body of %s is sent as %s; give content_type yourself", brief(offered), bytesType)
	}
	for _, member := range content.child(offered).child("encoding").children() {
		a := httpspec.Argument{In: httpspec.Body}
		o.readStyle(&a, member)
		if part := member.Get("contentType").Str(); part == exactMedia(part) {
			a.ContentType = part
		}
		o.body.styles[member.key] = a
	}
	return nil
}

// readSwaggerBody moves the parameters that Swagger has in place of a requestBody.
func (o *operation) readSwaggerBody() {
	consumes, _ := namesIn(o.inherited("consumes"))
	form := &body{contentType: httpspec.FormType, styles: map[string]httpspec.Argument{}}
	if encodings := lists.Set(lists.Map(consumes, httpspec.Encoding)); encodings[httpspec.MultipartType] && !encodings[httpspec.FormType] {
		form.contentType = httpspec.MultipartType
	}
	properties, required := jsontree.NewObject(), jsontree.NewArray()
	var others []*parameter
	for _, p := range o.parameters {
		switch p.In {
		case httpspec.Body:
			o.body = &body{contentType: exactMedia(bestMedia(consumes)), schema: p.schema, doc: p.doc, required: p.required}
		case formData:
			properties.Set(p.WireName, p.schema.Clone().Set("description", jsontree.NewString(p.doc)))
			if p.required {
				required.Append(jsontree.NewString(p.WireName))
			}
			if o.shapeOf(p.schema).binary {
				form.contentType = httpspec.MultipartType
			}
			form.styles[p.WireName], o.body = p.Argument, form
		default:
			others = append(others, p)
		}
	}
	form.schema = o.at.child("parameters").with(jsontree.MustParse(`{"type": "object"}`).Set("properties", properties).Set("required", required))
	o.parameters = others
}

const bytesType = "application/octet-stream"

// bestMedia prefers plain JSON, then the other types that hold members, then text.
func bestMedia(offered []string) string {
	preferences := []func(media string) bool{
		func(media string) bool { return strings.HasPrefix(media+";", httpspec.JSONType+";") },
		func(media string) bool { return httpspec.Encoding(exactMedia(media)) == httpspec.JSONType },
		func(media string) bool { return httpspec.Encoding(media) == httpspec.FormType },
		func(media string) bool { return httpspec.Encoding(media) == httpspec.MultipartType },
		isText,
		func(string) bool { return true },
	}
	for _, prefers := range preferences {
		if i := slices.IndexFunc(offered, prefers); i >= 0 {
			return offered[i]
		}
	}
	return httpspec.JSONType
}

var mediaRanges = map[string]string{"*/*": httpspec.JSONType, "application/*+json": httpspec.JSONType, "text/*": "text/plain"}

// exactMedia returns a type that can be sent, for one that may be a range or a list.
func exactMedia(offered string) string {
	media, _, err := mime.ParseMediaType(offered)
	if err != nil || !strings.Contains(media, "/") || strings.Contains(media, "*") {
		return cmp.Or(mediaRanges[media], bytesType)
	}
	return offered
}

func isText(media string) bool {
	media, _, _ = strings.Cut(strings.ToLower(media), ";")
	return strings.HasPrefix(media, "text/") || slices.ContainsFunc([]string{"xml", "yaml", "ndjson", "jsonl", "sdp"}, func(suffix string) bool {
		return strings.HasSuffix(media, suffix)
	})
}

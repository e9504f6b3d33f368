package gateway

import (
	"encoding/base64"
	"encoding/json"
	"unicode/utf8"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/echo"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// hostValues are a call's @host() arguments. They are hidden in an error, which often repeats the arguments.
type hostValues map[string]*jsontree.Node

func hostValuesOf(tool *model.Tool, input json.RawMessage) hostValues {
	arguments, values := jsontree.ParseLenient(input), hostValues{}
	for _, field := range model.HostFields(tool.Input) {
		values[field.Name] = arguments.Get(field.Name)
	}
	return values
}

func (h hostValues) hideInBlock(b block) block {
	if len(h) > 0 {
		b.raw = h.hideInContent(jsontree.ParseLenient(b.raw)).Compact()
	}
	return b
}

// hideInContent leaves alone the members without which a client could not read a block, or its resource.
func (h hostValues) hideInContent(content *jsontree.Node) *jsontree.Node {
	if content.Kind() != jsontree.Object {
		return h.hideInValue(content)
	}
	hidden := jsontree.NewObject()
	for name, member := range content.Members() {
		switch name {
		case "type", "mimeType", "size", "annotations":
		case "resource":
			member = h.hideInContent(member)
		case "blob", "data":
			member = h.hideInFile(member)
		default:
			member = h.hideInValue(member)
		}
		hidden.Set(name, member)
	}
	return hidden
}

// hideInFile takes base64, and changes only a file that is text.
func (h hostValues) hideInFile(file *jsontree.Node) *jsontree.Node {
	content, err := base64.StdEncoding.DecodeString(file.Str())
	switch {
	case err != nil || len(content) == 0:
		return h.hideInValue(file)
	case !utf8.Valid(content):
		return file
	}
	text := echo.Hide(string(content), h)
	return jsontree.NewString(base64.StdEncoding.EncodeToString([]byte(text)))
}

func (h hostValues) hideInValue(value *jsontree.Node) *jsontree.Node {
	switch value.Kind() {
	case jsontree.String:
		return jsontree.NewString(echo.Hide(value.Str(), h))
	case jsontree.Array:
		return jsontree.NewArray(lists.Map(value.Items(), h.hideInValue)...)
	case jsontree.Object:
		hidden := jsontree.NewObject()
		for name, member := range value.Members() {
			hidden.Set(echo.Hide(name, h), h.hideInValue(member))
		}
		return hidden
	default:
		if text := echo.Hide(value.String(), h); text != value.String() {
			return jsontree.NewString(text)
		}
		return value
	}
}

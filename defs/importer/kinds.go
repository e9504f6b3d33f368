package importer

import (
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// kinds is a set of kinds of JSON value.
type kinds uint8

const (
	stringKind kinds = 1 << iota
	wholeKind
	fractionKind
	boolKind
	arrayKind
	objectKind
	nullKind

	numberKind = wholeKind | fractionKind
	anyKind    = nullKind<<1 - 1
)

var standardKinds = map[string]kinds{
	"string": stringKind, "integer": wholeKind, "number": numberKind, "boolean": boolKind,
	"array": arrayKind, "object": objectKind, "null": nullKind,
	"type_unspecified": anyKind, // Gemini
}

// borrowedKinds are the names that people bring from their own language.
var borrowedKinds = map[string]kinds{
	"str": stringKind, "text": stringKind, "int": wholeKind, "long": wholeKind, "int32": wholeKind, "int64": wholeKind,
	"float": numberKind, "double": numberKind, "bool": boolKind, "list": arrayKind, "tuple": arrayKind,
	"dict": objectKind, "map": objectKind, "none": nullKind, "any": anyKind,
}

// kindsNamed returns what a type name stands for, in any case, or none.
func kindsNamed(name string) (k kinds, standard bool) {
	name = strings.ToLower(name)
	if k, ok := standardKinds[name]; ok {
		return k, true
	}
	return borrowedKinds[name], false
}

func kindOf(v model.Value) kinds {
	switch v[0] {
	case '"':
		return stringKind
	case 't', 'f':
		return boolKind
	case 'n':
		return nullKind
	case '[':
		return arrayKind
	case '{':
		return objectKind
	}
	if v.Rat().IsInt() {
		return wholeKind
	}
	return fractionKind
}

// each splits the set into the parts that have one type each.
func (k kinds) each() []kinds {
	var parts []kinds
	for _, part := range []kinds{stringKind, numberKind, boolKind, arrayKind, objectKind, nullKind} {
		if k&part != 0 {
			parts = append(parts, k&part)
		}
	}
	return parts
}

func (k kinds) String() string {
	names := map[kinds]string{
		stringKind: "string", wholeKind: "integer", fractionKind: "number", numberKind: "number",
		boolKind: "boolean", arrayKind: "array", objectKind: "object", nullKind: "null",
	}
	var words []string
	for _, part := range k.each() {
		words = append(words, names[part])
	}
	return strings.Join(words, " or ")
}

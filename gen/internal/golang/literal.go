package golang

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/toolgen-dev/toolgen/internal/casing"
	"github.com/toolgen-dev/toolgen/internal/httpspec"
	"github.com/toolgen-dev/toolgen/runtime"
)

// structLiteral writes the fields of a struct that are not zero, and then more,
// each on a line.
func structLiteral(value any, more ...jen.Code) jen.Code {
	v := reflect.ValueOf(value)
	return typeName(v.Type()).Add(lines("{", "}", append(partsOf(v), more...)...))
}

func keyed(key string, value jen.Code) jen.Code { return jen.Id(key + ":").Add(value) }

// literal writes plain data as Go source.
func literal(v reflect.Value) jen.Code {
	switch value := v.Interface().(type) {
	case time.Duration:
		return duration(value)
	case runtime.Effect:
		return jen.Qual(runtimePath, casing.Pascal(string(value)))
	case runtime.Category:
		return jen.Qual(runtimePath, "Category"+casing.Pascal(string(value)))
	}
	switch v.Kind() {
	case reflect.String:
		return jen.Lit(v.String())
	case reflect.Pointer:
		return jen.New(literal(v.Elem()))
	case reflect.Slice, reflect.Map, reflect.Struct:
		if v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Struct {
			return typeName(v.Type()).Add(lines("{", "}", partsOf(v)...))
		}
		return typeName(v.Type()).Values(partsOf(v)...)
	default:
		return jen.Lit(v.Interface())
	}
}

// partsOf writes what stands between the braces of a composite literal.
func partsOf(v reflect.Value) (parts []jen.Code) {
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			if !isUnset(value) {
				parts = append(parts, keyed(field.Name, literal(value)))
			}
		}
	case reflect.Map:
		for _, key := range slices.SortedFunc(v.Seq(), func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) }) {
			parts = append(parts, jen.Lit(key.String()).Op(":").Add(literal(v.MapIndex(key))))
		}
	default:
		for _, item := range v.Seq2() {
			if item.Kind() == reflect.String {
				parts = append(parts, literal(item))
			} else {
				parts = append(parts, jen.Values(partsOf(item)...))
			}
		}
	}
	return parts
}

// isUnset takes an empty slice or map for none, unless it has a type of its own:
// an empty httpcall.Auth says that no credential is sent.
func isUnset(v reflect.Value) bool {
	return v.IsZero() || (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.Len() == 0 && v.Type().Name() == ""
}

func typeName(t reflect.Type) *jen.Statement {
	switch {
	case t.Name() == "" && t.Kind() == reflect.Slice:
		return jen.Index().Add(typeName(t.Elem()))
	case t.PkgPath() == "":
		return jen.Id(t.String())
	case t.PkgPath() == reflect.TypeFor[httpspec.API]().PkgPath(): // whose types programs know by their aliases
		return jen.Qual(httpcallPath, t.Name())
	default:
		return jen.Qual(t.PkgPath(), t.Name())
	}
}

var units = []struct {
	length time.Duration
	name   string
}{
	{time.Hour, "Hour"}, {time.Minute, "Minute"}, {time.Second, "Second"},
	{time.Millisecond, "Millisecond"}, {time.Microsecond, "Microsecond"}, {time.Nanosecond, "Nanosecond"},
}

func duration(d time.Duration) jen.Code {
	i := 0
	for d%units[i].length != 0 {
		i++
	}
	if d == units[i].length {
		return jen.Qual("time", units[i].name)
	}
	return jen.Id(strconv.FormatInt(int64(d/units[i].length), 10)).Op("*").Qual("time", units[i].name)
}

package golang

import (
	"encoding/json"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// maxInlineConstants is how many constants stay on the line of their call.
const maxInlineConstants = 3

func callWithConstants(name string, t *model.Type) *jen.Statement {
	constants := make([]jen.Code, len(t.GoEnum))
	for i, constant := range t.GoEnum {
		constants[i] = jen.Id(constant)
	}
	if len(constants) > maxInlineConstants {
		return jen.Qual(codecPath, name).Add(lines("(", ")", constants...))
	}
	return call(name, constants...)
}

// callWithNumbers passes numbers in the plainest Go type that holds them exactly
// on every platform.
func callWithNumbers(name string, args []any) *jen.Statement {
	values := make([]model.Value, len(args))
	for i, arg := range args {
		values[i] = model.Value(arg.(json.Number))
	}
	all := func(fits func(string) bool) bool {
		return !slices.ContainsFunc(values, func(v model.Value) bool { return !fits(string(v)) })
	}
	fitsInt := func(bits int) func(string) bool {
		return func(text string) bool { _, err := strconv.ParseInt(text, 10, bits); return err == nil }
	}
	numbers, quoted := make([]jen.Code, len(values)), make([]jen.Code, len(values))
	for i, v := range values {
		numbers[i], quoted[i] = number(v), jen.Lit(string(v))
	}
	switch {
	case all(fitsInt(32)), len(values) == 1 && strings.Contains(string(values[0]), ".") && all(survivesFloat):
		return call(name, numbers...)
	case all(fitsInt(64)):
		return callFor(name, plain("int64"), numbers...)
	case all(survivesFloat):
		return callFor(name, plain("float64"), numbers...)
	default:
		return callFor(name, goType{{"encoding/json", "Number"}}, quoted...)
	}
}

// number writes a very long constant as the float64 that it will become, since
// the compiler holds an integer constant to 512 bits.
func number(v model.Value) jen.Code {
	if f, err := strconv.ParseFloat(string(v), 64); err == nil && len(v) > len("-18446744073709551615") {
		return jen.Id(strconv.FormatFloat(f, 'g', -1, 64))
	}
	return jen.Id(string(v))
}

// survivesFloat reports whether a float64 prints as the same number again.
func survivesFloat(text string) bool {
	f, err := strconv.ParseFloat(text, 64)
	printed, ok := new(big.Rat).SetString(strconv.FormatFloat(f, 'g', -1, 64))
	return err == nil && ok && printed.Cmp(model.Value(text).Rat()) == 0
}

package defs

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	regexpsyntax "regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"time"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/runtime/codec"
)

var (
	// sizedNames are the predeclared types that say more than their bounds do.
	sizedNames = lists.Set([]string{"int8", "int16", "int32", "int64", "int128", "uint8", "uint16", "uint32", "uint64", "uint128", "float64"})

	// sizeValidators have the number of arguments of each, with the value that it validates.
	sizeValidators = map[string]int{"list.MinItems": 2, "list.MaxItems": 2, "list.UniqueItems": 1, "struct.MinFields": 2, "struct.MaxFields": 2}

	// formatValidators take no argument, and stand for any of their formats.
	formatValidators = map[string][]string{
		"time.Time": {"date-time"}, "net.AbsURL": {"uri"}, "net.FQDN": {"hostname"}, "uuid.Valid": {"uuid"},
		"net.IPv4": {"ipv4"}, "net.IPv6": {"ipv6"}, "net.IP": {"ipv4", "ipv6"},
	}
	timeLayouts = map[string]string{time.DateOnly: "date", time.RFC3339: "date-time", time.RFC3339Nano: "date-time"}

	validatorHints = map[string]string{"matchIf": "write `if field == constant { ... }`, or a union", "net.URL": "write net.AbsURL"}

	kindsByCUE = map[cue.Kind]model.Kinds{
		cue.NullKind: model.Nulls, cue.BoolKind: model.Bools, cue.IntKind: model.Integers, cue.FloatKind: model.Numbers,
		cue.StringKind: model.Strings, cue.BytesKind: model.Strings, cue.ListKind: model.Lists, cue.StructKind: model.Objects,
	}
)

func kindsIn(kind cue.Kind) (kinds model.Kinds) {
	for one, same := range kindsByCUE {
		if kind&one != 0 {
			kinds |= same
		}
	}
	return kinds
}

// familyOf is [model.KindOf], but takes all numbers for one kind.
func familyOf(v model.Value) model.Kinds {
	return choose(model.KindOf(v)&model.Numbers != 0, model.Numbers, model.KindOf(v))
}

// isValidator reports whether a member of CUE's library is one without being called.
func isValidator(name string) bool { return formatValidators[name] != nil || name == "time.Duration" }

func validatorNames() []string {
	return append(slices.Sorted(maps.Keys(formatValidators)), lists.Map(model.Constraints, func(c *model.Constraint) string { return c.CUE })...)
}

// leaf returns the shapes of a value that is no reference, union or intersection.
func (l *loader) leaf(v cue.Value, syntax ast.Expr, op cue.Op, operands []cue.Value) []shape {
	switch kind := v.Kind(); {
	case v.Err() != nil:
		return l.failed(v, syntax)
	case kind&(cue.ListKind|cue.StructKind) != 0:
		return []shape{{value: v, kinds: kindsIn(kind)}}
	case v.IsConcrete():
		value, err := constant(v)
		if err != nil {
			return l.refused(v, syntax, "", "%v", err)
		}
		return []shape{{value: v, kinds: kindsIn(v.IncompleteKind()), constant: value}}
	case op == cue.CallOp && calledName(syntax) != "":
		return l.validator(v, syntax, calledName(syntax), operands[1:])
	case op == cue.CallOp:
		return l.validator(v, syntax, nameOf(operands[0]), operands[1:])
	case op != cue.NoOp && op != cue.SpreadOp && len(operands) == 1:
		return l.bound(v, syntax, op.String(), operands[0])
	case op != cue.NoOp:
		return l.evaluated(v)
	case isUncalledValidator(v, syntax):
		return l.validator(v, syntax, nameOf(v), nil)
	case v.IncompleteKind() == cue.BytesKind:
		return l.limited(v, syntax, "=~", quote(codec.Base64Pattern))
	}
	return []shape{{value: v, kinds: kindsIn(v.IncompleteKind())}}
}

func nameOf(function cue.Value) string { return strings.TrimSuffix(fmt.Sprint(function), "()") }

// isUncalledValidator tells one from a plain type, which only its print does.
func isUncalledValidator(v cue.Value, syntax ast.Expr) bool {
	if _, isName := syntax.(*ast.Ident); isName {
		return false
	}
	if v.IncompleteKind() == cue.TopKind {
		return fmt.Sprint(v.Eval()) != "_" && !strings.Contains(fmt.Sprint(v), markerPrefix)
	}
	return strings.Contains(fmt.Sprint(v), ".")
}

func (l *loader) refused(v cue.Value, syntax ast.Node, hint, format string, args ...any) []shape {
	return []shape{{value: v, kinds: model.AllKinds, problem: l.problem(posOf(syntax), hint, format, args...), isFinal: true}}
}

func posOf(syntax ast.Node) token.Pos {
	if syntax == nil {
		return token.NoPos
	}
	return syntax.Pos()
}

func (l *loader) unsupported(v cue.Value, syntax ast.Expr, hint string) []shape {
	return l.refused(v, syntax, hint, "%s is not supported", choose(posOf(syntax).IsValid(), l.text(syntax), shorten(fmt.Sprint(v))))
}

func (l *loader) sized(v cue.Value, syntax ast.Expr) []shape {
	name := standardName(syntax)
	least, most := model.IntRange(name)
	switch {
	case name == "float64":
		return []shape{{value: v, kinds: model.Numbers}}
	case least == "":
		return l.unsupported(v, syntax, "write "+strings.TrimSuffix(name, "128")+"64, or a string of digits")
	}
	return []shape{{value: v, kinds: model.Integers, sized: name, limits: []model.Limit{model.LimitIn(">=", string(least)), model.LimitIn("<=", string(most))}}}
}

func (l *loader) bound(v cue.Value, syntax ast.Expr, operator string, operand cue.Value) []shape {
	value, err := constant(operand)
	if err != nil {
		return l.refused(v, syntax, "", "%v", err)
	}
	kinds := familyOf(value)
	switch known := model.LimitIn(operator, ""); {
	case operator == "=~" && l.enums[value.Text()] != nil:
		return l.enumShapes(v, l.enums[value.Text()])
	case operator == "!=" && kinds == model.Nulls:
		return []shape{{value: v, kinds: model.AllKinds &^ model.Nulls}}
	case kinds&(model.Numbers|model.Strings) == 0 || operand.IncompleteKind() == cue.BytesKind:
		return l.unsupported(v, syntax, "write the values that are admitted")
	case operator == "==":
		return []shape{{value: v, kinds: kinds, constant: value}}
	case operator == "!=":
		return []shape{{value: v, kinds: kinds, excluded: []model.Value{value}}}
	case known.Constraint == nil || known.Kinds != kinds:
		return l.unsupported(v, syntax, "only numbers have bounds; limit a string with =~, strings.MinRunes or strings.MaxRunes")
	}
	return l.limited(v, syntax, operator, value)
}

// validator returns the shapes of a validator of CUE's library.
func (l *loader) validator(v cue.Value, syntax ast.Expr, name string, args []cue.Value) []shape {
	var operand model.Value
	if len(args) == 1 {
		operand, _ = constant(args[0]) // if it is none, the validator is unsupported
	}
	formatted := func(format string) shape { return shape{value: v, kinds: model.Strings, format: format} }
	switch known := model.LimitIn(name, ""); {
	case formatValidators[name] != nil:
		return lists.Map(formatValidators[name], formatted)
	case name == "time.Duration":
		return l.limited(v, syntax, "=~", quote(codec.DurationPattern))
	case name == "time.Format":
		const hint = "the layouts are time.RFC3339 and time.RFC3339Date; for another, write a pattern with =~"
		format := timeLayouts[operand.Text()]
		return choose(format != "", []shape{formatted(format)}, l.refused(v, syntax, hint, "%s cannot take %s", name, operand))
	case name == "strings.ContainsAny" && operand.Text() == "":
		return l.refused(v, syntax, "write one or more characters", "%s cannot take %s", name, operand)
	case name == "strings.ContainsAny":
		return l.limited(v, syntax, "=~", quote("["+strings.ReplaceAll(regexp.QuoteMeta(operand.Text()), "-", `\-`)+"]"))
	case known.Constraint != nil && known.Kinds&composites == 0 && operand != "":
		return l.limited(v, syntax, name, operand)
	case name == "matchN" && fmt.Sprint(args) == "[0 []]": // see openTop
		return []shape{{value: v, kinds: model.AllKinds}}
	}
	return l.unsupported(v, syntax, cmp.Or(validatorHints[name], seeReference))
}

// limited returns the shape that one of the model's constraints makes.
func (l *loader) limited(v cue.Value, syntax ast.Node, name string, operand model.Value) []shape {
	limit := model.LimitIn(name, operand.Text())
	switch n, err := strconv.Atoi(limit.Value); {
	case limit.Operand == model.CountOperand && (err != nil || n < 0):
		return l.refused(v, syntax, "write a count, from 0 up", "%s cannot take %s", name, shorten(string(operand)))
	case limit.Operand == model.StepOperand && (operand.Rat() == nil || operand.Rat().Sign() <= 0):
		return l.refused(v, syntax, "write a number above 0", "%s cannot take %s", name, shorten(string(operand)))
	case limit.Operand == model.PatternOperand:
		if _, err := regexpsyntax.Parse(limit.Value, regexpsyntax.Perl); err != nil {
			return l.refused(v, syntax, l.cueProblem(token.NoPos, err).Hint, "%v", err)
		}
	}
	return []shape{{value: v, kinds: limit.Kinds, limits: []model.Limit{limit}}}
}

// applySizes narrows a list or a struct by the validators that have reached it.
func (l *loader) applySizes(t *model.Type, m *members) {
	for _, r := range ofKind(sizeRule, m.rules) {
		operand, err := model.Value("true"), error(nil)
		if sizeValidators[r.operator] > 1 {
			operand, err = constant(payload(r.field).LookupPath(cue.MakePath(cue.Index(0))))
		}
		switch s := l.limited(m.value, r.syntax, r.operator, operand)[0]; {
		case err != nil:
			l.report(l.cueProblem(r.syntax.Pos(), cmp.Or(m.value.Err(), err)))
		case s.problem != nil:
			l.report(s.problem)
		default:
			s.limits[0].Narrow(t)
		}
	}
}

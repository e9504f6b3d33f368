package defs

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"cuelang.org/go/cue/ast"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// A validator is a constraint of CUE's standard library.
type validator struct {
	applies  kinds
	argument kinds // 0 if it takes none
	add      func(c *model.Type, argument model.Value) (hint string)
}

var validators = map[string]validator{
	"strings.MinRunes":    {stringKind, intKind, minSize},
	"strings.MaxRunes":    {stringKind, intKind, maxSize},
	"list.MinItems":       {listKind, intKind, minSize},
	"list.MaxItems":       {listKind, intKind, maxSize},
	"struct.MinFields":    {structKind, intKind, minSize},
	"struct.MaxFields":    {structKind, intKind, maxSize},
	"strings.HasPrefix":   {stringKind, stringKind, func(c *model.Type, v model.Value) string { appendNew(&c.Prefixes, v.Text()); return "" }},
	"strings.HasSuffix":   {stringKind, stringKind, func(c *model.Type, v model.Value) string { appendNew(&c.Suffixes, v.Text()); return "" }},
	"strings.Contains":    {stringKind, stringKind, func(c *model.Type, v model.Value) string { appendNew(&c.Contains, v.Text()); return "" }},
	"list.UniqueItems":    {listKind, 0, func(c *model.Type, _ model.Value) string { c.Unique = true; return "" }},
	"strings.ContainsAny": {stringKind, stringKind, containsAny},
	"time.Duration":       {stringKind, 0, func(c *model.Type, _ model.Value) string { appendNew(&c.Patterns, goDuration); return "" }},
	"time.Format":         {stringKind, stringKind, timeFormat},
	"time.Time":           formatted("date-time"),
	"net.AbsURL":          formatted("uri"),
	"net.FQDN":            formatted("hostname"),
	"net.IPv4":            formatted("ipv4"),
	"net.IPv6":            formatted("ipv6"),
	"uuid.Valid":          formatted("uuid"),
	"math.MultipleOf":     {numberKind, numberKind, multipleOf},
}

// goDuration has few enough digits and parts that time.ParseDuration cannot overflow.
const goDuration = `^(0|-?([0-9]{1,5}(\.[0-9]+)?h|[0-9]{1,7}(\.[0-9]+)?(m|s|ms|us|µs|ns)){1,6})$`

// alternatives are hints for the validators that people reach for and toolgen lacks.
var alternatives = map[string]string{
	"net.URL": "write net.AbsURL",
}

func formatted(name string) validator {
	return validator{stringKind, 0, func(c *model.Type, _ model.Value) string { return setFormat(c, name) }}
}

func setFormat(c *model.Type, name string) (hint string) {
	if c.Format != "" && c.Format != name {
		return "the string already has the format " + c.Format + ", so join the two with |"
	}
	c.Format, c.Time = name, name == "date-time"
	return ""
}

func timeFormat(c *model.Type, layout model.Value) string {
	switch layout.Text() {
	case time.DateOnly:
		return setFormat(c, "date")
	case time.RFC3339, time.RFC3339Nano:
		return setFormat(c, "date-time")
	}
	return "the layouts are time.RFC3339 and time.RFC3339Date; for another, write a pattern with =~"
}

func containsAny(c *model.Type, characters model.Value) string {
	if characters.Text() == "" {
		return "write one or more characters"
	}
	appendNew(&c.Patterns, "["+strings.ReplaceAll(regexp.QuoteMeta(characters.Text()), "-", `\-`)+"]")
	return ""
}

func count(v model.Value) (int, string) {
	n, err := strconv.ParseInt(string(v), 10, 0)
	if err != nil || n < 0 {
		return 0, "write a count, from 0 up"
	}
	return int(n), ""
}

func minSize(c *model.Type, v model.Value) string {
	n, hint := count(v)
	c.Size.Min = max(c.Size.Min, n)
	return hint
}

func maxSize(c *model.Type, v model.Value) string {
	n, hint := count(v)
	if hint == "" && (c.Size.Max == nil || n < *c.Size.Max) {
		c.Size.Max = &n
	}
	return hint
}

func multipleOf(c *model.Type, v model.Value) string {
	if v.Rat().Sign() <= 0 {
		return "write a number above 0"
	}
	appendNew(&c.MultipleOf, v)
	return ""
}

// addStandard adds a member of the standard library, called or not.
func (b *builder) addStandard(t term, name string, call *ast.CallExpr, place *slot) {
	var args []ast.Expr
	if call != nil {
		args = call.Args
	}
	known, ok := validators[name]
	switch {
	case ok && len(args) == min(int(known.argument), 1):
		b.addValidator(t, name, args)
	case name == "net.IP" && len(args) == 0:
		p := b.pick(t.expr, 2)
		p.branch = t.expr
		b.addValidator(t, []string{"net.IPv4", "net.IPv6"}[p.index], nil)
	case name == "list.Repeat" && len(args) == 2 && b.addRepeat(t, args[0], args[1]):
	case name == "list.Range" && len(args) == 3 && b.rangeLength(t, args) > maxRange:
		b.refuse(b.problem(call.Pos(), "for a range of numbers write bounds, as in int & >=0 & <1000000", "%s has more than %d items", b.text(call), maxRange))
	default:
		dot := strings.LastIndexByte(name, '.')
		format := "p." + strings.ReplaceAll(name[dot+1:], "%", "%%")
		if call != nil {
			format += placeholders(args)
		}
		before := len(b.v.problems)
		b.compute(t, place, name[:dot], format, args...)
		if len(b.v.problems) > before && !ok {
			p := &b.v.problems[before]
			if p.Hint == "" && strings.Contains(p.Message, "non-function") {
				p.Message = "CUE has no " + name
				p.Hint = nearest(name, validatorNames(name[:dot+1]), seeReference)
			}
			p.Hint = cmp.Or(alternatives[name], p.Hint)
		}
	}
}

func (b *builder) addValidator(t term, name string, args []ast.Expr) {
	known := validators[name]
	if len(args) == 0 {
		if hint := known.add(b.limit(t.expr, known.applies), ""); hint != "" {
			b.fail(t.expr.Pos(), hint, "%s conflicts with the rest of the type", name)
		}
		return
	}
	argument, p := b.constantOf(t.with(args[0]), known.argument)
	if b.refuse(p) {
		return
	}
	if hint := known.add(b.limit(t.expr, known.applies), argument); hint != "" {
		b.refuse(b.problem(args[0].Pos(), hint, "%s cannot take %s", name, shorten(string(argument))))
	}
}

// maxRange bounds list.Range, which CUE would build until memory runs out.
const maxRange = 100_000

func (l *loader) rangeLength(t term, args []ast.Expr) float64 {
	var numbers [3]float64 // start, limit and step
	for i, arg := range args {
		constant, _ := l.constantOf(t.with(arg), numberKind)
		numbers[i], _ = strconv.ParseFloat(string(constant), 64)
	}
	if numbers[2] == 0 {
		return 0 // computing it reports why
	}
	return (numbers[1] - numbers[0]) / numbers[2]
}

func validatorNames(prefix string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(validators)), func(name string) bool { return !strings.HasPrefix(name, prefix) })
}

func placeholders(args []ast.Expr) string { return "(" + strings.Repeat("%s,", len(args)) + ")" }

package lint

import (
	"cmp"
	"math/big"
	"regexp/syntax"
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/gen"
	"github.com/toolgen-dev/toolgen/internal/rank"
)

// flagInputs returns the check that reports each input with a part that is bad.
func flagInputs(bad func(*model.Type) bool, format, hint string) func(*pass) {
	return func(p *pass) {
		for _, s := range p.sites(inputs) {
			if hasPart(s.typ, bad) {
				p.report(s.place, hint, format, s.path)
			}
		}
	}
}

var (
	checkOpenObjects = flagInputs(isOpen,
		"%s takes keys that it does not name", "list the keys and drop the `...`, or give their type: {[string]: T}")
	checkAnyInputs = flagInputs(func(t *model.Type) bool { return t.Kind == model.Any },
		"%s takes any JSON value", "write the type in place of `_`, or a union of the types")
	checkUnboundedStrings = flagInputs(isUnboundedString,
		"%s has no maximum length", "add strings.MaxRunes(N)")
	checkUnboundedLists = flagInputs(isUnboundedList,
		"%s has no maximum size", "add list.MaxItems(N), or struct.MaxFields(N) to a map")
)

var shortFormats = setOf(`date-time date time duration email hostname ipv4 ipv6 uuid`)

func isUnboundedString(t *model.Type) bool {
	return t.Kind == model.String && t.Size.Max == nil && len(t.Enum) == 0 && !shortFormats[t.Format] &&
		!slices.ContainsFunc(t.Patterns, limitsLength)
}

// limitsLength reports whether a pattern is anchored at both ends and has no
// open-ended repeat.
func limitsLength(pattern string) bool {
	re, err := syntax.Parse(pattern, syntax.Perl)
	return err == nil && isFinite(re) && isAnchored(re, syntax.OpBeginText) && isAnchored(re, syntax.OpEndText)
}

func isFinite(re *syntax.Regexp) bool {
	if re.Op == syntax.OpStar || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat && re.Max < 0 {
		return false
	}
	return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !isFinite(sub) })
}

func isAnchored(re *syntax.Regexp, anchor syntax.Op) bool {
	switch re.Op {
	case syntax.OpAlternate, syntax.OpCapture:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !isAnchored(sub, anchor) })
	case syntax.OpConcat:
		return slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return isAnchored(sub, anchor) })
	}
	return re.Op == anchor
}

func isUnboundedList(t *model.Type) bool {
	switch {
	case t.Size.Max != nil:
		return false
	case t.Items != nil:
		return !t.Unique || len(t.Items.Resolve().Enum) == 0
	}
	return t.Rest != nil && !isOpen(t) && (t.Keys == nil || len(t.Keys.Resolve().Enum) == 0)
}

const defaultMaxDepth = 5

func checkDeepNesting(p *pass) {
	limit, depths := cmp.Or(p.settings.MaxDepth, defaultMaxDepth), depthCache{}
	for _, tool := range p.set.Tools {
		for _, f := range members(tool.Input) {
			if depth := 1 + depths.of(f.Type); depth > limit {
				p.report(named(f.Pos, tool, f.Name), "flatten it, or split the tool", "%s makes the input %d levels deep, and the limit is %d", f.Name, depth, limit)
			}
		}
	}
}

type depthCache map[*model.Definition]int

// of counts levels of objects and lists. Recursion counts once.
func (c depthCache) of(t *model.Type) int {
	if t == nil {
		return 0
	}
	if t.Kind == model.Ref {
		if _, known := c[t.Def]; !known {
			c[t.Def] = 0
			c[t.Def] = c.of(t.Def.Type)
		}
		return c[t.Def]
	}
	deepest := max(c.of(t.Items), c.of(t.Rest))
	for _, inner := range slices.Concat(t.Elems, t.Branches) {
		deepest = max(deepest, c.of(inner))
	}
	for _, f := range t.Fields {
		deepest = max(deepest, c.of(f.Type))
	}
	if t.Kind == model.Object || t.Kind == model.List || t.Kind == model.Tuple {
		deepest++
	}
	return deepest
}

var (
	maxExact = big.NewRat(1<<53, 1)

	// largeNumbers end the names of integers that do grow that large.
	largeNumbers = setOf(`id ids ns nano nanos nanoseconds hash checksum seed snowflake wei`)
)

func checkLargeIntegers(p *pass) {
	inexact := func(v model.Value) bool { return new(big.Rat).Abs(v.Rat()).Cmp(maxExact) > 0 }
	for _, s := range p.fields(everything) {
		if hasPart(s.typ, func(t *model.Type) bool {
			switch {
			case t.Kind != model.Int:
				return false
			case len(t.Enum) > 0:
				return slices.ContainsFunc(t.Enum, inexact)
			case t.Min != nil && inexact(t.Min.Value):
				return true
			case t.Max != nil:
				return inexact(t.Max.Value)
			}
			return largeNumbers[lastWord(s.field.Name)]
		}) {
			p.report(s.place, "carry it as a string, or bound it with <=9007199254740991", "%s may pass 2^53, where some clients round it", s.path)
		}
	}
}

func lastWord(name string) string {
	words := lowerWords(name)
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

var (
	limitWords  = setOf(`limit max maximum count top first last size page cursor num n k take`)
	resultNames = setOf(`result results items data records rows entries matches hits`)
)

func checkUnlimitedResults(p *pass) {
	for _, tool := range p.set.Tools {
		if !tool.Effect.Writes() && returnsList(tool, p.names[tool]) && !slices.ContainsFunc(members(tool.Input), limitsResults) {
			p.report(atSetting(tool, "output"), "add an argument such as `limit: *20 | int & >=1 & <=100`, or list.MaxItems(N) to the list",
				"%s returns a list, and nothing limits its length", tool.Name)
		}
	}
}

func returnsList(tool *model.Tool, n name) bool {
	if tool.Output == nil {
		return false
	}
	isLong := func(t *model.Type) bool { return t.Resolve().Items != nil && isUnboundedList(t.Resolve()) }
	fields, meaning := tool.Output.Resolve().Fields, rank.UsualVerb(n.verbWord())
	lists := meaning == "list" || meaning == "search"
	noun := lastWord(tool.Name)
	plural := stem(noun) != noun && !fillers[stem(noun)]
	if !lists && !plural && slices.ContainsFunc(members(tool.Input), func(f *model.Field) bool { return lastWord(f.Name) == "id" }) {
		return false // a look-up of one thing
	}
	return isLong(tool.Output) || slices.ContainsFunc(fields, func(f *model.Field) bool {
		return isLong(f.Type) && (len(fields) == 1 || resultNames[f.Name] || lists)
	})
}

func limitsResults(f *model.Field) bool {
	words := lowerWords(f.Name)
	isCount := hasPart(f.Type, func(t *model.Type) bool { return t.Kind == model.Int || t.Kind == model.Number })
	isBatch := f.Required && f.Type.Resolve().Kind == model.List
	return isBatch || slices.Contains(words, "cursor") || slices.Contains(words, "page") ||
		isCount && slices.ContainsFunc(words, func(w string) bool { return limitWords[w] })
}

func checkNothingRequired(p *pass) {
	for _, tool := range p.set.Tools {
		input := model.WithoutHostFields(tool.Input).Resolve()
		if input.Size.Min > 0 || len(input.Choices)+len(input.Conditionals) > 0 || slices.ContainsFunc(input.Fields, func(f *model.Field) bool { return f.Required }) {
			continue
		}
		searches := rank.UsualVerb(p.names[tool].verbWord()) == "search"
		for _, f := range input.Fields {
			if f.Optional() && (searches && (f.Name == "query" || f.Name == "q") || tool.Effect.Writes() && lastWord(f.Name) == "id") {
				p.report(named(f.Pos, tool, f.Name), "write "+f.Name+"!:", "%s requires no argument, not even %s", tool.Name, f.Name)
				break
			}
		}
	}
}

func checkUnportablePatterns(p *pass) {
	for _, s := range p.sites(everything) {
		for _, t := range parts(s.typ) {
			if t.Keys != nil {
				t.Type = t.Keys.Resolve()
			}
			for _, pattern := range slices.Concat(t.Patterns, t.NotPatterns) {
				if _, err := gen.PortablePattern(pattern); err != nil {
					p.report(s.place, "write it with plain classes, such as [A-Za-z]", "other languages read the pattern of %s differently: %s", s.path, err)
				}
			}
		}
	}
}

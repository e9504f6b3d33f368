package diff_test

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/cmd/internal/diff"
	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/gen"
	"github.com/toolgen-dev/toolgen/internal/testkit/testdefs"
)

var edits = flag.Int("edits", 800, "how many random edits each property test tries")

// A sketch draws a definition. It keeps each choice under the place where it
// was made, so forgetting one and drawing again gives a small edit.
type sketch struct {
	*rand.Rand
	choices map[string]string
	made    []string
	size    int

	isOutput bool // its values spell their defaults out
}

func (s *sketch) pick(place string, options ...string) string {
	if s.choices[place] == "" {
		s.choices[place] = " " + options[s.IntN(len(options))]
	}
	s.made = append(s.made, place)
	return s.choices[place][1:]
}

func (s *sketch) source() string {
	s.made = nil
	var input string
	switch s.size { // an edit to a small definition is the likelier to be tried at its edge
	case 0, 1, 2:
		input = "{a!: " + s.typ("a", 0) + "}"
	case 3, 4:
		input = "{a!: " + s.typ("a", 1) + "}"
	case 5, 6:
		input = s.object("input", s.size-5)
	default:
		input = s.object("input", 0)
		for _, form := range []string{"second", "third"} {
			if s.pick(form, "present", "absent") == "present" {
				input += " | " + s.object(form, 0)
			}
		}
	}
	source := "tools: t: {effect: \"read\", input: " + input + "}\n"
	if strings.Contains(source, "#Node") {
		source += "#Node: {a?: " + s.typ("node", 0) + ", b?: #Node}"
	}
	return source
}

func (s *sketch) typ(at string, depth int) string {
	kinds := []string{"number", "number", "string", "string", "constant"}
	if depth > 0 {
		kinds = append(kinds, "list", "tuple", "object", "object", "union", "exclusive", "#Node")
	}
	pick := func(aspect string, options ...string) string { return s.pick(at+aspect, options...) }
	inner := func(step string) string { return s.typ(at+step, depth-1) }
	var t string
	switch kind := pick("kind", kinds...); kind {
	case "number":
		t = pick("number", "int", "int", "number", "number", "number", "uint8") + pick("min", "", " & >=1", " & >0", " & >1", " & >=0", " & >=0.5", " & >-1.5") +
			pick("max", "", " & <=3", " & <4", " & <=4", " & <2.5") + pick("more", "", "", " & !=2", " & math.MultipleOf(2)", " & math.MultipleOf(4)")
	case "string":
		t = "string" + pick("min", "", " & strings.MinRunes(1)", " & strings.MinRunes(2)") + pick("max", "", " & strings.MaxRunes(2)", " & strings.MaxRunes(3)") +
			pick("more", "", "", ` & =~"^a"`, ` & =~"b"`, ` & !~"b"`, ` & !="a"`, ` & strings.HasPrefix("a")`, ` & strings.HasPrefix("ab")`, ` & strings.Contains("b")`)
	case "constant":
		t = pick("constant", "bool", "true", "_", `"a"`, `"a" | "b"`, `"a" | "ab" | 1`, "1 | 2 | 3", "1 | 2")
	case "list":
		t = "[...(" + inner("[]") + ")]" + pick("more", "", " & list.MinItems(1)", " & list.MaxItems(1)", " & list.MaxItems(2)", " & list.UniqueItems()")
	case "tuple":
		t = "[" + inner("[]") + pick("rest", "", ", int", ", ...int", ", ...") + "]"
	case "object":
		t = s.object(at, depth-1)
	case "union":
		t = inner("[]") + " | " + s.typ(at+"|", depth)
	case "exclusive":
		t = "matchN(1, [" + inner("[]") + ", " + inner("|") + "])"
	default:
		t = kind
	}
	return t + pick("null", "", "", "", " | null")
}

func (s *sketch) object(at string, depth int) string {
	var parts []string
	for _, name := range []string{"a", "b"} {
		if presence := s.pick(at+name, "", "!", "?", "?"); presence != "" {
			parts = append(parts, name+presence+": "+s.typ(at+"."+name, depth))
		}
	}
	pick := func(aspect string, options ...string) string { return s.pick(at+aspect, options...) }
	parts = append(parts,
		pick("tag", "", "", `k!: "a"`, `k!: "b"`, `k!: "a" | "b"`, `k?: "a" | "b"`, `k: *"a" | "b"`),
		pick("pair", "", "", "lo?: int", "lo?: int, hi?: int", "lo!: int, hi?: int & >=lo", "lo!: int, hi?: int & >lo", "lo: *2 | int, hi?: int & >=lo"),
		pick("rest", "", "", "", "", "...", `[=~"^x"]: int`, `[=~"^x|y"]: number`))
	rule := pick("rule", "", "", "", "", "", "struct.MaxFields(2)", "struct.MinFields(1)", `if k == "a" {a!: _}`, `if k != "a" {a!: _}`, `if k == "b" {b?: _|_}`,
		"if a != _|_ {b!: _}", "matchN(1, [{a!: _}, {b!: _}])", "matchN(>=1, [{a!: _}, {b!: _}])", "matchN(<=1, [{a!: _}, {b!: _}, {lo!: _}])", "matchN(2, [{a!: _}, {b!: _}, {lo!: _}])")
	return "{" + strings.Join(slices.DeleteFunc(append(parts, rule), func(p string) bool { return p == "" }), ", ") + "}"
}

// value draws JSON of roughly t's shape.
func (s *sketch) value(t *model.Type, depth int) string {
	oneOf := func(options string) string {
		all := strings.Fields(options)
		return all[s.IntN(len(all))]
	}
	if t.Nullable && s.IntN(5) == 0 {
		return "null"
	}
	var parts []string
	switch t.Kind {
	case model.Ref:
		return s.value(t.Def.Type, depth)
	case model.Union:
		return s.value(t.Branches[s.IntN(len(t.Branches))], depth)
	case model.Int:
		return oneOf("-2 -1 0 1 1 2 2 3 4 6 300")
	case model.Number:
		return oneOf("-1.5 -1 0 0.25 0.5 1 1.5 2 2.5 3 3.5 4 6")
	case model.String:
		return oneOf(`"" "a" "a" "b" "b" "ab" "aa" "ba" "abb" "abab"`)
	case model.List, model.Tuple:
		for _, elem := range t.Elems {
			parts = append(parts, s.value(elem, depth+1))
		}
		for t.Items != nil && s.IntN(5) > 1 {
			parts = append(parts, s.value(t.Items, depth+1))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case model.Object:
		for _, f := range t.Fields {
			if f.Required || s.isOutput && f.Default != "" || depth < 4 && s.IntN(2) == 0 {
				parts = append(parts, fmt.Sprintf("%q:%s", f.Name, s.value(f.Type, depth+1)))
			}
		}
		if name := oneOf("a b k lo hi x x y"); t.Rest != nil && t.Field(name) == nil {
			parts = append(parts, fmt.Sprintf("%q:%s", name, s.value(t.Rest, depth+1)))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case model.Bool:
		return oneOf("true false")
	}
	return oneOf(`null true 1 1.5 "a" [] {}`)
}

// published judges arguments by the tool's JSON Schema, with a validator that
// shares no code with diff.
func published(t *testing.T, tool *model.Tool) func(string) bool {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(gen.InputSchema(tool)))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("input.json", document))
	compiled, err := compiler.Compile("input.json")
	require.NoError(t, err)
	return func(arguments string) bool {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(arguments))
		require.NoError(t, err)
		return compiled.Validate(value) == nil
	}
}

// An edit is a random definition, before and after a small change.
type edit struct {
	*sketch
	old, new *model.Tool
	sources  string
}

// safeEdits returns the edits to a tool's input or output that diff lets pass.
func safeEdits(t *testing.T, side string) (safe []edit) {
	for seed := range uint64(*edits) {
		s := &sketch{Rand: rand.New(rand.NewPCG(seed, 0)), choices: map[string]string{}, size: int(seed % 8), isOutput: side == "output"}
		before := strings.Replace(s.source(), "input", side, 1)
		edited := &sketch{Rand: s.Rand, choices: maps.Clone(s.choices), size: s.size}
		for range 1 + s.IntN(2) {
			delete(edited.choices, s.made[s.IntN(len(s.made))])
		}
		delete(edited.choices, "third")
		after := strings.Replace(edited.source(), "input", side, 1)
		old, errOld := testdefs.TryLoad(before)
		set, err := testdefs.TryLoad(after)
		if errOld != nil || err != nil {
			continue // the choices contradict each other
		}
		if changes := diff.Toolsets(old, set); before == after {
			require.Empty(t, changes, before)
		} else if !diff.Breaks(changes) {
			safe = append(safe, edit{s, old.Tools[0], set.Tools[0], before + "\n" + after})
		}
	}
	require.Greater(t, len(safe), *edits/25, "a diff that calls everything breaking would pass too")
	return safe
}

// validValues draws some that t admits.
func (s *sketch) validValues(t *model.Type) (valid []model.Value) {
	checker := check.New(t)
	for range 60 {
		if v := model.Value(s.value(t, 0)); len(checker.Check(v)) == 0 {
			valid = append(valid, v)
		}
	}
	return valid
}

func TestASafeChangeKeepsValidArgumentsValid(t *testing.T) {
	t.Parallel()
	for _, e := range safeEdits(t, "input") {
		is, fitsSchema := check.New(e.new.Input), published(t, e.new)
		for _, arguments := range e.validValues(e.old.Input) {
			require.Empty(t, is.Check(arguments), "%s\n%s", e.sources, arguments)
			require.True(t, fitsSchema(string(arguments)), "%s\n%s", e.sources, arguments)
		}
	}
}

func TestASafeChangeKeepsResultsReadable(t *testing.T) {
	t.Parallel()
	for _, e := range safeEdits(t, "output") {
		// A reader passes over the members that it does not know, and does not count matches.
		for inner := range model.Reachable(e.old.Output) {
			inner.Exclusive, inner.Keys = false, nil
			if inner.Kind == model.Object && inner.Rest == nil {
				inner.Rest = &model.Type{Kind: model.Any}
			}
		}
		was := check.New(e.old.Output)
		for _, result := range e.validValues(e.new.Output) {
			assert.Empty(t, was.Check(result), "%s\n%s", e.sources, result)
		}
	}
}

func TestALostPIIAlwaysBreaks(t *testing.T) {
	declaration, tried := regexp.MustCompile(`\b[ab][!?]: `), 0
	for seed := range uint64(*edits / 4) {
		s := &sketch{Rand: rand.New(rand.NewPCG(seed, 1)), choices: map[string]string{}, size: 3 + int(seed%5)}
		after := strings.Replace(s.source(), "input:", []string{"input:", "output:"}[seed%2], 1)
		fields := declaration.FindAllStringIndex(after, -1)
		if fields == nil {
			continue
		}
		at := fields[s.IntN(len(fields))]
		before := after[:at[1]] + "_ @pii(), " + after[at[0]:]
		old, errOld := testdefs.TryLoad(before)
		set, err := testdefs.TryLoad(after)
		if errOld != nil || err != nil {
			continue
		}
		types := slices.Collect(model.Reachable(cmp.Or(old.Tools[0].Output, old.Tools[0].Input)))
		if slices.ContainsFunc(types, func(t *model.Type) bool { return t.PII }) {
			tried++
			require.True(t, diff.Breaks(diff.Toolsets(old, set)), before)
		}
	}
	assert.Greater(t, tried, *edits/20)
}

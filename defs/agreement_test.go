package defs_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/gen"
	"github.com/toolgen-dev/toolgen/internal/testkit/testmod"
)

var (
	agreementTools = flag.Int("agreement.tools", 25, "how many definitions TestValidatorsAgree draws")
	agreementSeed  = flag.Int("agreement.seed", 0, "the seed of its first definition")
)

// judgeProgram answers each line of `name arguments` with the reply's JSON.
const judgeProgram = `package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"example.com/m/shop"
	"github.com/toolgen-dev/toolgen/runtime"
)

func main() {
	reg, err := runtime.New(runtime.WithTools(shop.Tools(&shop.Fake{})), runtime.WithStrictArguments())
	if err != nil {
		panic(err)
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		name, arguments, _ := strings.Cut(lines.Text(), " ")
		fmt.Printf("%s\n", reg.Call(context.Background(), runtime.Call{Name: name, Arguments: []byte(arguments)}).JSON())
	}
}
`

// TestValidatorsAgree has three judges rule on drawn arguments for drawn types:
// the generated code, a JSON Schema validator on the published schema, and CUE.
func TestValidatorsAgree(t *testing.T) {
	drawn, set := drawToolset(t, *agreementTools, trials, composedTrials)
	compareJudges(t, drawn, set, generatedVerdicts(t, set, drawn))
}

// TestCheckerAgrees covers many more types than there is time to compile, with
// the codecs that package check declares at run time.
func TestCheckerAgrees(t *testing.T) {
	checkerAgrees(t, trials)
}

// TestCompositionAgrees does the same for types that are put together from parts.
func TestCompositionAgrees(t *testing.T) {
	checkerAgrees(t, composedTrials)
}

func checkerAgrees(t *testing.T, family trialFamily) {
	drawn, set := drawToolset(t, 6**agreementTools, family)
	var verdicts []string
	for i, trial := range drawn {
		checker := check.New(set.Tools[i].Input)
		for _, arguments := range trial.arguments {
			verdicts = append(verdicts, strings.Join(checker.Check(model.Value(arguments)), "; "))
		}
	}
	compareJudges(t, drawn, set, verdicts)
}

// listedDifference finds some of those in docs/language.md in a pair of verdicts: a
// constant that is left out, a scalar for a struct, a default that breaks a
// comparison, and a value that fits two branches.
var listedDifference = regexp.MustCompile(`is required: ("."|\d)(;|<nil>)|must be (an object|greater than a|at least a).*got \d<nil>|incomplete value \{.*\} \| \{`)

// CUE lets a stray key through at any depth beside an open struct, and further in beside a close.
var (
	strayKey      = regexp.MustCompile(`is not a known field|is not an allowed key|must be left out when`)
	innerStrayKey = regexp.MustCompile(`^/c/\S+ (` + strayKey.String() + `)`)
)

// An open input refuses what looks like a field in the wrong place, which both other judges admit.
var misplacedField = regexp.MustCompile(`give the fields directly|is not a field here`)

func isListed(trial trial, verdict string, schemaErr, cueErr error) bool {
	isConstantInBranch := cueErr == nil && strings.Contains(trial.cue, "k: *") && strings.Contains(fmt.Sprint(schemaErr), "missing property 'k'")
	isLetThrough := cueErr == nil && trial.isComposed && (strings.Contains(trial.cue, "\n...\n") && strayKey.MatchString(verdict) ||
		strings.Contains(trial.cue, "close(") && innerStrayKey.MatchString(verdict))
	return trial.trapsCUE || isConstantInBranch || isLetThrough || trial.isComposed && listedDifference.MatchString(fmt.Sprint(verdict, cueErr))
}

// compareJudges takes toolgen's verdict on each of the arguments: why it refused
// them, or "".
func compareJudges(t *testing.T, drawn []trial, set *model.Toolset, verdicts []string) {
	valid, total, threeWay := 0, 0, 0
	for i, trial := range drawn {
		bySchema, byCUE := schemaJudge(t, set.Tools[i]), cueJudge(t, trial)
		// JSON Schema cannot compare two fields, so it only has to accept what is valid.
		compares := regexp.MustCompile(`(lo|>=A|>least)\n`).MatchString(trial.cue)
		if !trial.trapsCUE {
			threeWay++
		}
		var disagreement string
		for _, arguments := range trial.arguments {
			verdict := verdicts[total]
			accepted := verdict == ""
			if total++; accepted {
				valid++
			}
			if misplacedField.MatchString(verdict) {
				continue
			}
			schemaErr, cueErr := bySchema(arguments), byCUE(arguments)
			if accepted != (schemaErr == nil) && (accepted || !compares) || accepted != (cueErr == nil) && !isListed(trial, verdict, schemaErr, cueErr) {
				disagreement = fmt.Sprintf("arguments: %s\ntoolgen: %s\nschema: %v\nCUE: %v", arguments, verdict, schemaErr, cueErr)
			}
		}
		if disagreement != "" {
			t.Errorf("%s\n%s", trial.cue, disagreement)
		}
	}
	t.Logf("%d definitions (%d judged by CUE too), %d arguments (%d valid)", len(drawn), threeWay, total, valid)
	assert.Greater(t, threeWay, len(drawn)*2/3)
	assert.InDelta(t, 0.45, float64(valid)/float64(total), 0.35, "both verdicts must be common")
}

type trialFamily func(name string, values int) *rapid.Generator[trial]

// drawToolset draws n trials of each family, and keeps those that do not
// contradict themselves. The parts of a composed type are spread over two files.
func drawToolset(t *testing.T, n int, families ...trialFamily) (drawn []trial, set *model.Toolset) {
	load := func(texts [2]string) (*model.Toolset, error) {
		return defs.LoadFiles("shop", map[string][]byte{"a.cue": []byte(withImports(texts[0])), "b.cue": []byte(withImports(texts[1]))})
	}
	var all [2]string
	for i := range n * len(families) {
		seed := *agreementSeed + i
		trial := families[i/n](fmt.Sprint("T", seed), 40).Example(seed)
		texts := [2]string{fmt.Sprintf("tools: call_%s: {effect: \"read\", input: #%[1]s}\n", trial.name)}
		contradiction := "breaks its own constraints|no value|incompatible|matches nothing|overlap like this"
		if !trial.isComposed {
			texts[0] += trial.cue
		} else {
			contradiction += "|not allowed|conflicting values|invalid value|cancelled|is never|cannot be compared|is forbidden|is not a field|cannot depend on|only known during|explicit error|with the rest of the type|different patterns|toolgen would refuse"
		}
		for j, declaration := range trial.declarations {
			texts[j%2] += declaration + "\n"
		}
		if _, err := load(texts); err != nil {
			assert.Regexp(t, contradiction, err.Error(), trial.cue)
			continue
		}
		drawn, all = append(drawn, trial), [2]string{all[0] + texts[0], all[1] + texts[1]}
	}
	require.Greater(t, len(drawn), n*len(families)/2)
	set, err := load(all)
	require.NoError(t, err)
	return drawn, set
}

func generatedVerdicts(t *testing.T, set *model.Toolset, drawn []trial) []string {
	files, err := gen.Generate(set, gen.Options{})
	require.NoError(t, err)
	module := testmod.New(t)
	module.WriteFiles("shop", files)
	module.Write("main.go", judgeProgram)

	var calls, stderr bytes.Buffer
	for _, trial := range drawn {
		for _, arguments := range trial.arguments {
			fmt.Fprintf(&calls, "call_%s %s\n", trial.name, arguments)
		}
	}
	run := module.Command("run", "-gcflags="+testmod.Path+"/...=-N -l", ".") // optimising would take far longer than running
	run.Stdin, run.Stderr = &calls, &stderr
	out, err := run.Output()
	require.NoError(t, err, stderr.String())
	var verdicts []string
	for line := range bytes.Lines(out) {
		var reply struct {
			Error      string
			Violations []struct{ Path, Message string }
		}
		require.NoError(t, json.Unmarshal(line, &reply))
		if reply.Violations == nil {
			require.Equal(t, "NOT_IMPLEMENTED", reply.Error)
		}
		var broken []string
		for _, v := range reply.Violations {
			broken = append(broken, v.Path+" "+v.Message)
		}
		verdicts = append(verdicts, strings.Join(broken, "; "))
	}
	return verdicts
}

func schemaJudge(t *testing.T, tool *model.Tool) func(string) error {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(gen.InputSchema(tool)))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	require.NoError(t, compiler.AddResource("mem:input", document))
	compiled, err := compiler.Compile("mem:input")
	require.NoError(t, err)
	return func(arguments string) error {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(arguments))
		require.NoError(t, err)
		return compiled.Validate(value)
	}
}

// formatsInCUE spells out what @format means, as far as the drawn values go,
// since CUE ignores attributes.
var formatsInCUE = strings.NewReplacer(
	"{string, @format(date)}", `time.Format("2006-01-02")`,
	"{string, @format(email)}", `=~"@"`,
	"{string, @format(ipv4)}", `(string & net.IPv4)`,
	"{string, @format(uuid)}", `uuid.Valid`,
)

func cueJudge(t *testing.T, trial trial) func(string) error {
	ctx := cuecontext.New()
	definition := ctx.CompileString(withImports(formatsInCUE.Replace(trial.cue))).LookupPath(cue.MakePath(cue.Def(trial.name)))
	require.True(t, definition.Exists(), trial.cue)
	return func(arguments string) error {
		require.True(t, json.Valid([]byte(arguments)), arguments)
		return definition.Unify(ctx.CompileString(arguments)).Validate(cue.Concrete(true))
	}
}

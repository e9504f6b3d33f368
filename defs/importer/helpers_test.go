package importer_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/defs/importer"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/gen"
	"github.com/toolgen-dev/toolgen/internal/casing"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/testkit/testmod"
)

// An imported is a tool list after import, and after loading what import wrote.
type imported struct {
	*importer.Result
	set *model.Toolset
}

func importText(t testing.TB, text string, options importer.Options) imported {
	t.Helper()
	if options.Package == "" {
		options.Package = "p"
	}
	result, err := importer.Import(strings.NewReader(text), options)
	require.NoError(t, err)
	set, err := defs.LoadFiles(t.TempDir(), map[string][]byte{importer.FileName: result.CUE})
	require.NoError(t, err)
	return imported{result, set}
}

func (i imported) warnings() []string {
	var lines []string
	for _, w := range i.Warnings {
		lines = append(lines, w.String())
	}
	return lines
}

// requireFixedPoint checks that a toolset's export imports to the same export.
func requireFixedPoint(t testing.TB, set *model.Toolset) imported {
	t.Helper()
	exported := string(gen.ToolsJSON(set))
	again := importText(t, exported, importer.Options{})
	require.Equal(t, exported, string(gen.ToolsJSON(again.set)), "%s", again.CUE)
	require.Empty(t, again.warnings())
	return again
}

// readTool is a tool with the given input schema.
func readTool(name, input string) string {
	return fmt.Sprintf(`{"name":%q,"annotations":{"readOnlyHint":true},"inputSchema":%s}`, name, input)
}

// holding returns an input schema whose only argument, v, has the given schema.
func holding(property *jsontree.Node) *jsontree.Node {
	input := jsontree.MustParse(`{"type":"object","additionalProperties":false}`)
	if property.Kind() == jsontree.Object {
		input.Set("$defs", property.Delete("$defs")).Set("$schema", property.Delete("$schema"))
	}
	return input.Set("properties", jsontree.NewObject().Set("v", property))
}

// oracle returns the verdicts of an independent validator.
func oracle(t testing.TB, s *jsontree.Node) func(value string) bool {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(s.Compact()))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	require.NoError(t, compiler.AddResource("urn:schema", document))
	compiled, err := compiler.Compile("urn:schema")
	require.NoError(t, err)
	return func(value string) bool {
		v, err := jsonschema.UnmarshalJSON(strings.NewReader(value))
		require.NoError(t, err)
		return compiled.Validate(v) == nil
	}
}

// A question asks a generated validator about one value.
type question struct {
	Validator string // package/tool/inputSchema or package/tool/outputSchema
	Value     string
}

// generated returns a module with a package for each toolset.
func generated(t *testing.T, sets []*model.Toolset) *testmod.Module {
	m := testmod.New(t)
	for _, set := range sets {
		files, err := gen.Generate(set, gen.Options{})
		require.NoError(t, err)
		m.WriteFiles(set.Package, files)
	}
	return m
}

// askGenerated generates the toolsets into one module, vets and builds it, and
// returns whether each value is valid with no repairs allowed.
func askGenerated(t *testing.T, sets []*model.Toolset, questions []question) []bool {
	t.Helper()
	m := generated(t, sets)
	var imports strings.Builder
	for _, set := range sets {
		var adds strings.Builder
		for _, tool := range set.Tools {
			fmt.Fprintf(&adds, "judge.Add(%q, %s.Input)\n", set.Package+"/"+tool.Name+"/inputSchema", casing.Camel(tool.GoName)+"Tool")
			fmt.Fprintf(&adds, "judge.Add(%q, %s.Output)\n", set.Package+"/"+tool.Name+"/outputSchema", casing.Camel(tool.GoName)+"Tool")
		}
		m.Write(set.Package+"/add.go", fmt.Sprintf("package %s\nimport %q\nfunc init() {\n%s}\n", set.Package, testmod.Path+"/judge", &adds))
		fmt.Fprintf(&imports, "import _ %q\n", testmod.Path+"/"+set.Package)
	}
	m.Write("judge/judge.go", judgeSource)
	m.Write("main.go", fmt.Sprintf("package main\nimport %q\n%sfunc main() { judge.Run() }\n", testmod.Path+"/judge", &imports))
	asked, err := json.Marshal(questions)
	require.NoError(t, err)
	m.Write("questions.json", string(asked))

	m.Go("vet", "./...")
	var verdicts []bool
	require.NoError(t, json.Unmarshal([]byte(m.Go("run", ".")), &verdicts))
	require.Len(t, verdicts, len(questions))
	return verdicts
}

const judgeSource = `package judge

import (
	"encoding/json"
	"os"

	"github.com/toolgen-dev/toolgen/runtime/codec"
)

var validators = map[string]func([]byte) bool{}

func Add[T any](name string, t codec.Type[T]) {
	validators[name] = func(data []byte) bool {
		report := codec.Of(t, new(T)).Decode(data, codec.Options{Strict: true})
		return report.OK()
	}
}

func Run() {
	data, _ := os.ReadFile("questions.json")
	var questions []struct{ Validator, Value string }
	if err := json.Unmarshal(data, &questions); err != nil {
		panic(err)
	}
	var verdicts []bool
	for _, q := range questions {
		verdicts = append(verdicts, validators[q.Validator]([]byte(q.Value)))
	}
	json.NewEncoder(os.Stdout).Encode(verdicts)
}
`

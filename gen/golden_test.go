package gen_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/gen"
	"github.com/toolgen-dev/toolgen/internal/report"
	"github.com/toolgen-dev/toolgen/internal/testmod"
	"github.com/toolgen-dev/toolgen/templates"
)

var update = flag.Bool("update", false, "rewrite the want/ files of the golden cases")

// A goldenCase is a txtar archive: a toolset's folder, and under want/ what comes of it.
type goldenCase struct {
	name, path   string
	archive      *txtar.Archive
	inputs, want map[string][]byte
}

func readCases(t *testing.T, kind string) []goldenCase {
	pattern, err := filepath.Abs(filepath.Join("testdata", kind, "*.txtar"))
	require.NoError(t, err)
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	var cases []goldenCase
	for _, path := range paths {
		c := goldenCase{name: strings.TrimSuffix(filepath.Base(path), ".txtar"), path: path, inputs: map[string][]byte{}, want: map[string][]byte{}}
		c.archive, err = txtar.ParseFile(path)
		require.NoError(t, err)
		for _, file := range c.archive.Files {
			if name, ok := strings.CutPrefix(file.Name, "want/"); ok {
				c.want[name] = file.Data
			} else {
				c.inputs[file.Name] = file.Data
			}
		}
		cases = append(cases, c)
	}
	return cases
}

func (c goldenCase) check(t *testing.T, got map[string][]byte) {
	names := slices.Sorted(maps.Keys(got))
	if *update {
		c.archive.Files = slices.DeleteFunc(c.archive.Files, func(f txtar.File) bool { return strings.HasPrefix(f.Name, "want/") })
		for _, name := range names {
			c.archive.Files = append(c.archive.Files, txtar.File{Name: "want/" + name, Data: got[name]})
		}
		require.NoError(t, os.WriteFile(c.path, txtar.Format(c.archive), 0o666))
		return
	}
	assert.Equal(t, slices.Sorted(maps.Keys(c.want)), names)
	for _, name := range names {
		assert.Equal(t, string(c.want[name]), string(got[name]), "%s; if the change is meant, run go test ./gen -update", name)
	}
}

func generate(dir string) (map[string][]byte, error) {
	set, err := defs.Load(dir)
	if err != nil {
		return nil, err
	}
	tmpl, err := templates.For(set, "")
	if err != nil {
		return nil, err
	}
	return gen.Generate(set, gen.Options{Templates: tmpl})
}

// Every output is also vetted and run: testdata/driver plays its case's calls.
func TestGoldenOutput(t *testing.T) {
	cases := readCases(t, "output")
	m := testmod.New(t)
	require.NoError(t, os.CopyFS(filepath.Join(m.Dir, "driver"), os.DirFS("testdata/driver")))
	outputs := map[string]map[string][]byte{}
	imports, plays := "", ""
	for _, c := range cases {
		require.NotEmpty(t, c.inputs["calls"], c.name)
		m.WriteFiles(c.name, c.inputs)
		files, err := generate(filepath.Join(m.Dir, c.name))
		require.NoError(t, err, c.name)
		m.WriteFiles(c.name, files)
		outputs[c.name] = files
		imports += fmt.Sprintf("import %s %q\n", c.name, testmod.Path+"/"+c.name)
		plays += fmt.Sprintf("{ fake := new(%[1]s.Fake); driver.Play(%[1]q, fake, func() runtime.Toolset { return %[1]s.Tools(fake) }) }\n", c.name)
	}
	m.Write("main.go", `package main
import "example.com/m/driver"
import "github.com/toolgen-dev/toolgen/runtime"
`+imports+"func main() {\n"+plays+"}\n")
	m.Go("vet", "./...")
	m.Go("run", ".")

	for _, c := range cases {
		outputs[c.name]["transcript"] = []byte(m.Read(c.name + "/transcript"))
		t.Run(c.name, func(t *testing.T) { c.check(t, outputs[c.name]) })
	}
}

func TestGoldenDiagnostics(t *testing.T) {
	for _, c := range readCases(t, "diagnostics") {
		t.Run(c.name, func(t *testing.T) {
			t.Chdir(folderWith(t, c.inputs))
			files, err := generate(".")
			assert.Nil(t, files)
			var problems model.Diagnostics
			require.ErrorAs(t, err, &problems)
			var text strings.Builder
			require.NoError(t, report.Write(&text, report.Text, problems))
			c.check(t, map[string][]byte{"stderr": []byte(filepath.ToSlash(text.String()))})
		})
	}
}

func folderWith[Content string | []byte](t testing.TB, files map[string]Content) string {
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
	}
	return dir
}

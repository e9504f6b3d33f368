package e2e_test

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/internal/testkit/manual"
	"github.com/toolgen-dev/toolgen/internal/testkit/testdefs"
	"github.com/toolgen-dev/toolgen/internal/testkit/testmod"
)

func checkout(t *testing.T) fs.FS { return os.DirFS(testmod.Checkout(t)) }

func glob(t *testing.T, patterns ...string) []string {
	var names []string
	for _, pattern := range patterns {
		found, err := fs.Glob(checkout(t), pattern)
		require.NoError(t, err)
		require.NotEmpty(t, found, pattern)
		names = append(names, found...)
	}
	return names
}

func pages(t *testing.T) []string { return glob(t, "README.md", "CHANGELOG.md", "docs/*.md") }

// Other tests hold the rest of the Go: they run the README's and the tutorial's, and
// compare a snippet that is labelled as output with that output.
func TestGoSnippetsArePartsOfExamples(t *testing.T) {
	unindent := strings.NewReplacer("\t", "", "\r", "").Replace
	var examples []string
	for _, name := range glob(t, "internal/e2e/example*_test.go", "gen/example_test.go", "example/parcels/example_test.go", "runtime/search/example_test.go", "runtime/adapter/*/example_test.go", "example/desk/desk.go") {
		source, err := fs.ReadFile(checkout(t), name)
		require.NoError(t, err)
		examples = append(examples, unindent(string(source)))
	}
	checked := 0
	for _, name := range glob(t, "docs/*.md") {
		for _, snippet := range manual.Read(t, name).Snippets {
			if snippet.Language != "go" || name == "docs/tutorial.md" || name == "docs/templates.md" && strings.HasPrefix(snippet.Label, "output=") {
				continue
			}
			holds := func(example string) bool { return strings.Contains(example, "\n"+unindent(snippet.Code)) }
			assert.True(t, slices.ContainsFunc(examples, holds), "no Example has this from %s:\n%s", name, snippet.Code)
			checked++
		}
	}
	assert.NotZero(t, checked)
}

var definitionName = regexp.MustCompile(`(?m)^#\w+`)

// toolset completes a snippet that is not a whole file.
func toolset(code string) []byte {
	if strings.HasPrefix(code, "package ") {
		return []byte(code)
	}
	if strings.Contains(code, "#SKU") { // the starter's
		code += "#SKU: string\n"
	}
	// Only a definition that a tool uses is compiled.
	code += "tools: use_definitions: effect: \"read\"\n"
	for i, name := range definitionName.FindAllString(code, -1) {
		code += fmt.Sprintf("tools: use_definitions: input: field%d!: %s\n", i, name)
	}
	return testdefs.File(code)
}

func TestCUESnippetsLoad(t *testing.T) {
	checked := 0
	for _, name := range pages(t) {
		var files map[string][]byte
		for _, snippet := range manual.Read(t, name).Snippets {
			if snippet.Language != "cue" {
				continue
			}
			if snippet.Label == "file=team.cue" { // it adds to the snippet before it
				files["team.cue"] = []byte(snippet.Code)
			} else {
				files = map[string][]byte{"tools.cue": toolset(snippet.Code)}
			}
			_, err := defs.LoadFiles(".", files)
			assert.NoError(t, err, "%s:\n%s", name, snippet.Code)
			checked++
		}
	}
	assert.NotZero(t, checked)
}

var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

// anchors returns the fragments that GitHub gives a page's headings.
func anchors(page manual.Page) []string {
	var fragments []string
	for _, heading := range page.Headings {
		fragments = append(fragments, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-"))
	}
	return fragments
}

func TestLinksResolve(t *testing.T) {
	for _, name := range pages(t) {
		for _, link := range manual.Read(t, name).Links {
			address, err := url.Parse(link)
			if !assert.NoError(t, err, name) || address.IsAbs() {
				continue
			}
			target := name
			if address.Path != "" {
				target = path.Join(path.Dir(name), address.Path)
			}
			_, err = fs.Stat(checkout(t), target)
			if assert.NoError(t, err, "%s links to %s", name, link) && address.Fragment != "" {
				assert.Contains(t, anchors(manual.Read(t, target)), address.Fragment, "%s links to %s", name, link)
			}
		}
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	assert.Subset(t, manual.Read(t, "README.md").Links, glob(t, "docs/*.md"))
}

// declared returns the top-level names of the importable packages, as in runtime.New.
func declared(t *testing.T) (names, packages map[string]bool) {
	names, packages = map[string]bool{}, map[string]bool{}
	for dir, files := range list(t, "GoFiles") {
		if matches(`.*/internal(/.*)?|./cmd/.*|./example.*`, dir) {
			continue
		}
		packages[path.Base(dir)] = true
		for _, file := range files {
			parsed, err := parser.ParseFile(token.NewFileSet(), filepath.Join(testmod.Checkout(t), dir, file), nil, 0)
			require.NoError(t, err)
			for name := range parsed.Scope.Objects {
				names[path.Base(dir)+"."+name] = true
			}
		}
	}
	return names, packages
}

var (
	qualifiedName = regexp.MustCompile("[`&](\\w+)\\.([A-Z]\\w*)")
	optionName    = regexp.MustCompile("`(With[A-Z]\\w*)")
)

func TestGoNamesInProseExist(t *testing.T) {
	names, packages := declared(t)
	checked := 0
	for _, name := range pages(t) {
		text := optionName.ReplaceAllString(manual.Read(t, name).Text, "`runtime.$1")
		for _, found := range qualifiedName.FindAllStringSubmatch(text, -1) {
			if packages[found[1]] {
				assert.True(t, names[found[1]+"."+found[2]], "%s names %s.%s", name, found[1], found[2])
				checked++
			}
		}
	}
	assert.NotZero(t, checked)
}

package gateway

import (
	"path"
	"regexp"
	"strings"
	"unicode"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/runtime"
)

const (
	maxNameBytes = 128 // MCP's limit
	maxStemBytes = 48  // of a name that needs a digest
)

// servedNames gives each tool a name that MCP allows, and that no other has. Some
// servers' names have a slash or are not in ASCII, and such a tool must not stop the others.
func servedNames(tools []*model.Tool) map[string]string {
	names, uses := map[string]string{}, map[string]int{}
	for _, tool := range tools {
		names[tool.Name] = unfitForName.ReplaceAllString(tool.Name, "_")
		uses[names[tool.Name]]++
	}
	for declared, name := range names {
		losesLetters := strings.ContainsFunc(declared, func(r rune) bool { return r > unicode.MaxASCII })
		if losesLetters || len(name) > maxNameBytes || name != declared && uses[name] > 1 {
			names[declared] = name[:min(len(name), maxStemBytes)] + "_" + digest(declared)
		}
	}
	return names
}

// An introduction is a toolset's words about itself, which may name its tools.
type introduction struct {
	text   string
	served map[string]string // by the declared name; empty for a tool that only the upstream has
}

// mentionable returns the names that a toolset's instructions may have, as [introduction] keeps them.
func (s *source) mentionable() map[string]string {
	served := map[string]string{}
	if s.pin != nil && s.instructions.text != "" {
		accepted, _ := readDefinitions(s.pin.path(acceptedFile)) // its review reports a bad one
		for name := range accepted {
			served[name] = ""
		}
	}
	for declared, name := range s.names {
		served[declared] = s.prefix + name
	}
	return served
}

var (
	sentence = regexp.MustCompile(`(?s).+?([.!?] +|。|\n|$)`)
	// A word may be in backticks, and may be part of a path or an address.
	proseWord = regexp.MustCompile("`?[\\pL\\d_/]+([.:@-][\\pL\\d_/]+)*`?")
	// A plain word, such as "search", is a tool's name only in backticks.
	plainWord = regexp.MustCompile(`^[A-Za-z][a-z]*$`)
)

// forTools names the tools as they are served, and leaves out each sentence that names one that is not visible.
func (in introduction) forTools(visible *runtime.Registry) string {
	isHidden := func(word string) bool {
		_, served, isTool := in.toolIn(word)
		_, exists := visible.Tool(served)
		return isTool && !exists
	}
	return sentence.ReplaceAllStringFunc(in.text, func(text string) string {
		for _, word := range proseWord.FindAllString(text, -1) {
			if isHidden(word) || isHidden(path.Base(word)) {
				return strings.Repeat("\n", strings.Count(text, "\n"))
			}
		}
		return proseWord.ReplaceAllStringFunc(text, func(word string) string {
			if name, served, isTool := in.toolIn(word); isTool {
				return strings.Replace(word, name, served, 1)
			}
			return word
		})
	})
}

// toolIn returns the tool that a word names, which may be set off as code or as emphasis.
func (in introduction) toolIn(word string) (name, served string, ok bool) {
	for _, marks := range []string{"`", "`_"} {
		name = strings.Trim(word, marks)
		if served, ok := in.served[name]; ok && (strings.Contains(word, "`") || !plainWord.MatchString(name)) {
			return name, served, true
		}
	}
	return "", "", false
}

func (g *Gateway) instructionsFor(visible *runtime.Registry) string {
	texts := lists.Map(g.sources, func(s *source) string { return s.instructions.forTools(visible) })
	return strings.TrimSpace(strings.Join(texts, "\n\n"))
}

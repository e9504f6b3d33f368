package lint

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

func checkMissingDescriptions(p *pass) {
	for _, tool := range p.set.Tools {
		if tool.Doc == "" {
			p.report(at(tool), "put a comment above it: what it does, and when to use it", "the tool %s has no description", tool.Name)
		}
		for _, e := range tool.Errors {
			if e.Doc == "" {
				p.report(named(e.Pos, tool, e.Code), "put a comment above it: it becomes the error's message", "the error %s has no description", e.Code)
			}
		}
	}
}

func checkMissingFieldDescriptions(p *pass) {
	for _, s := range p.fields(inputs) {
		isTag := len(s.typ.Resolve().Enum) == 1
		if s.field.Doc == "" && !isTag && !hasPart(s.typ, func(t *model.Type) bool { return t.Doc != "" }) {
			p.report(s.place, "put a comment above it, for a reader with no other context", "%s has no description", s.path)
		}
	}
}

func checkRedundantDescriptions(p *pass) {
	check := func(where place, name, doc string) {
		if doc != "" && len(lists.Without(gist(doc), gist(name))) == 0 {
			p.report(where, "say what the name cannot: where a value comes from, or when this applies", "the description of %s only repeats its name", where.path)
		}
	}
	for _, tool := range p.set.Tools {
		check(named(tool.Pos, tool, tool.Name), tool.Name, tool.Doc)
		for _, e := range tool.Errors {
			check(named(e.Pos, tool, e.Code), e.Code, e.Doc)
		}
	}
	for _, s := range p.fields(inputs) {
		if len(s.typ.Resolve().Enum) == 0 { // an enum's values say the rest
			check(s.place, s.field.Name, s.field.Doc)
		}
	}
}

var mention = regexp.MustCompile(`(?i)(\b(?:use|call|try|run|with|via|from|see|by|as) (?:the )?)?` + "`?" + `\b([a-z][a-z0-9]*(?:_[a-z0-9]+)+)\b`)

// otherNames returns the words that look like tools' names and are none: those of
// fields and constants.
func otherNames(p *pass) map[string]bool {
	names := setOf(`idempotency_key repeat_key retry_after_seconds`)
	for _, s := range p.fields(everything) {
		names[s.field.Name] = true
		for _, t := range parts(s.typ) {
			for _, v := range t.Enum {
				names[v.Text()] = true
			}
		}
	}
	return names
}

// mentionedTools returns the words of a text that read as tools' names. leads are
// the first words of this toolset's names. A cue is a word such as "call".
func mentionedTools(text string, leads map[string]bool, needsCue bool) []string {
	if !strings.Contains(text, "_") {
		return nil
	}
	var words []string
	for _, m := range mention.FindAllStringSubmatch(text, -1) {
		cued, word := m[1] != "", m[2]
		lead, _, _ := strings.Cut(word, "_")
		likely := leads[lead] || readingVerbs[lead] || changingVerbs[lead]
		if likely && (cued || !needsCue) || cued && !needsCue && isVerb(lead) {
			words = append(words, word)
		}
	}
	return words
}

func checkUnknownTools(p *pass) {
	tools, others, leads := newDirectory(p.set), otherNames(p), map[string]bool{}
	for _, n := range p.names {
		if len(n.words) > 0 {
			leads[n.words[0]] = true
		}
	}
	check := func(where place, text string, needsCue bool) {
		for _, word := range mentionedTools(text, leads, needsCue) {
			if !tools.has[word] && !others[word] {
				p.report(where, tools.hint(word, "name a tool that the model has"), "%s names %s, which is not in this toolset", where.path, word)
			}
		}
	}
	for _, tool := range p.set.Tools {
		check(named(tool.Pos, tool, "the description"), tool.Doc, true)
		for _, e := range tool.Errors {
			check(named(e.Pos, tool, "the suggestion of "+e.Code), e.Suggestion, false)
		}
	}
	for _, s := range p.fields(inputs) {
		check(named(s.pos, s.tool, "the description"), s.field.Doc, true)
	}
}

var offersExample = regexp.MustCompile(`(?i)\be\.g\b|\bexamples?\b|\bsuch as\b|\bas in\b|\bfor instance\b`)

func checkPatternExamples(p *pass) {
	shown := map[*model.Tool]map[string]bool{}
	for _, tool := range p.set.Tools {
		shown[tool] = map[string]bool{}
		for _, example := range tool.Examples {
			collectKeys(jsontree.MustParse(string(example.Input)), shown[tool])
		}
	}
	for _, s := range p.fields(inputs) {
		f := s.field
		if len(f.Examples) > 0 || strings.HasPrefix(string(f.Default), `"`) || shown[s.tool][f.Name] {
			continue
		}
		if hasPart(s.typ, hasOpaquePattern) && !offersExample.MatchString(f.Doc) {
			p.report(s.place, `add @example("...") with a value that matches`, "%s has a pattern and no example", s.path)
		}
	}
}

func collectKeys(n *jsontree.Node, keys map[string]bool) {
	for key, value := range n.Members() {
		keys[key] = true
		collectKeys(value, keys)
	}
	for _, item := range n.Items() {
		collectKeys(item, keys)
	}
}

// hasOpaquePattern lets through what the published prose can say in words.
func hasOpaquePattern(t *model.Type) bool {
	return t.Format == "" && len(t.Enum) == 0 && slices.ContainsFunc(t.Patterns, func(pattern string) bool {
		re, err := syntax.Parse(strings.TrimSuffix(strings.TrimPrefix(pattern, "^"), "$"), syntax.Perl)
		return err != nil || re.Op != syntax.OpLiteral
	})
}

package defs

import (
	"net/url"
	"slices"
	"strings"

	"cuelang.org/go/cue"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/httpspec"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/suggest"
)

func (l *loader) toolset() *model.Toolset {
	set := &model.Toolset{Pos: l.pos(l.clause()), Package: l.main.PkgName, Dir: l.dir, Doc: l.packageDoc()}
	options := l.topLevel("toolgen", schemaTypes()["Options"])
	l.http = l.httpSettings(options.key("http")) // before the tools, whose requests take its defaults
	set.Options, set.HTTP = l.options(options), l.http.API

	tools := lists.Keep(l.topLevel("tools", &model.Type{Kind: model.Object, Rest: schemaTypes()["Tool"]}).parts, func(s *setting) bool { return s.isValid })
	slices.SortStableFunc(tools, func(a, b *setting) int { return a.pos().Compare(b.pos()) })
	withEffect := lists.Keep(tools, func(s *setting) bool { return s.key("effect").isSet() })
	labels, byName := lists.Map(withEffect, func(s *setting) string { return s.name }), map[string]*model.Tool{}
	for _, s := range tools {
		tool := l.tool(s, labels)
		if other := byName[tool.Name]; other != nil {
			l.errorf(s.pos(), "give one of them another name", "%s is also the name of the tool at %s", tool.Name, other.Pos)
		}
		set.Tools, byName[tool.Name] = append(set.Tools, tool), tool
	}
	if len(set.Tools) == 0 && len(l.problems) == 0 {
		l.errorf(l.clause(), `declare one: tools: get_order: {effect: "read", input: {id!: string}}`, "package %s declares no tools", set.Package)
	}

	l.collectDefinitions(set)
	l.checkHostFields(set)
	for _, check := range l.checks {
		check()
	}
	for _, report := range choose(len(l.problems) == 0, l.unexplained, nil) {
		report()
	}
	return set
}

// topLevel reads tools or toolgen, and finds its misspellings among the helper fields.
func (l *loader) topLevel(key string, t *model.Type) *setting {
	for name, fields := range l.declared[l.main] {
		isNear := len(name) <= len(key)+1 && suggest.Distance(strings.ToLower(name), key) <= 1
		if isNear && name != key && !l.usedNames[name] && isRegular(fields[0].Label) {
			l.errorf(fields[0].Pos(), "did you mean "+key+"?", "nothing reads the field %s", name)
		}
	}
	// It has no ranks, since its shapes would cost as much as the whole package.
	n := &node{in: l.program, value: anyBranch(l.written).LookupPath(cue.MakePath(cue.Str(key))), name: key, ranks: ranks{}}
	n.parent = &node{in: l.program, value: l.written, ranks: ranks{}}
	if !n.value.Exists() {
		return leftOut
	}
	for _, field := range l.declared[l.main][key] {
		l.only(field.Attrs, key)
	}
	return l.conform(n, t)
}

// anyBranch returns a package's root, or if that is a union, one branch of it.
// What the files declare is in each.
func anyBranch(root cue.Value) cue.Value {
	if op, branches := root.Eval().Expr(); op == cue.OrOp {
		return branches[0]
	}
	return root
}

func (l *loader) options(s *setting) model.Options {
	options := model.Options{Templates: s.key("templates").text, Lint: l.lintOptions(s.key("lint")), Upstream: l.upstream(s.key("upstream"))}
	for _, item := range s.key("targets").parts {
		target := model.Target{Pos: l.pos(item.pos()), Name: item.text, Strict: item.key("strict").isTrue()}
		if target.Name == "" {
			target.Name = l.need(item, "name", `add name: "openai", or another`, "the target has no name").text
		}
		options.Targets = append(options.Targets, target)
	}
	return options
}

func (l *loader) lintOptions(s *setting) model.LintOptions {
	lint := model.LintOptions{MaxTools: s.key("max_tools").integer(0), MaxTokens: s.key("max_tokens").integer(0), MaxDepth: s.key("max_depth").integer(0)}
	for _, rule := range s.key("severity").parts {
		lint.Severities = append(lint.Severities, model.RuleSeverity{Pos: l.pos(rule.pos()), Rule: rule.name, Severity: model.Severity(rule.text)})
	}
	for _, item := range s.key("ignore").parts {
		rule := l.need(item, "rule", `add rule: "rule-id"`, "the ignore names no rule")
		lint.Ignores = append(lint.Ignores, model.Ignore{Pos: l.pos(item.pos()), Rule: rule.text, Tool: item.key("tool").text})
	}
	lint.Ignores = append(lint.Ignores, l.ignores...)
	return lint
}

func (l *loader) upstream(s *setting) *model.Upstream {
	if !s.isValid || !lists.All(s.parts, func(key *setting) bool { return key.isValid }) {
		return nil
	}
	address, variable, header := s.key("url"), s.key("token_env"), s.key("token_header")
	switch {
	case s.key("command").isSet() == (address.text != ""):
		l.errorf(s.pos(), `write command: ["program", "argument"], or url: "https://host/mcp"`, "upstream needs either a command or a url")
	case address.text != "":
		l.checkUpstreamURL(address)
	case variable.isSet():
		l.errorf(variable.pos(), "remove it: a command inherits the environment", "token_env is for a url")
	}
	switch {
	case variable.isSet() && !variableName.MatchString(variable.text):
		l.errorf(variable.pos(), `write the variable's name, such as "WIKI_TOKEN", and not the token`, "token_env does not name an environment variable")
	case header.isSet() && !variable.isSet():
		l.errorf(header.pos(), "add token_env", "token_header has no token to carry")
	case header.isSet() && !httpspec.IsName(httpspec.Header, header.text):
		l.errorf(header.pos(), `write one such as "X-API-Key"`, "token_header does not name a header")
	}
	return &model.Upstream{Pos: l.pos(s.pos()), Command: s.key("command").texts(), URL: address.text, TokenEnv: variable.text, TokenHeader: header.text}
}

func (l *loader) checkUpstreamURL(s *setting) {
	switch address, err := url.Parse(s.text); {
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		l.errorf(s.pos(), `write one such as "https://host/mcp"`, "url is not an http or https address")
	case address.User != nil:
		l.errorf(s.pos(), "put the credential in the environment, and name its variable in token_env", "url holds a credential")
	}
}

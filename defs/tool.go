package defs

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/suggest"
)

const (
	defaultTimeout      = 30 * time.Second
	defaultRepeatWindow = 24 * time.Hour
	defaultRetention    = 72 * time.Hour
	maxSlips            = 2 // by which a label can be meant for another
)

var defaultRetries = map[model.Effect]int{model.Read: 3, model.IdempotentWrite: 2}

// tool takes the labels of all tools, one of which a stray label may be meant for.
func (l *loader) tool(s *setting, labels []string) *model.Tool {
	l.only(l.allAttributes(s.node), "a tool", "go", "deprecated")
	notes := l.notesOf(s.node)
	tool := &model.Tool{
		Pos: l.pos(s.pos()), Name: cmp.Or(s.key("name").text, s.name), GoName: l.goAttributes(l.ownAttributes(s.node)).name,
		Title: s.key("title").text, Doc: cmp.Or(s.key("description").text, notes.doc), Deprecated: notes.deprecated,
		Tags: lists.Distinct(s.key("tags").texts()), Requests: lists.Distinct(s.key("requests").texts()),
		Effect: model.Effect(s.key("effect").text), OpenWorld: s.key("open_world").ifSet(), SLO: sloOf(s.key("slo")),
		Timeout: s.key("timeout").duration(defaultTimeout), MaxResultBytes: s.key("max_result_bytes").integer(0),
		Settings: map[string]model.Pos{},
	}
	for _, key := range s.parts {
		tool.Settings[key.name] = l.pos(key.pos())
	}
	if tool.Name == "" {
		l.errorf(s.pos(), "write a name such as get_order", "the tool has no name")
	}
	if !s.key("effect").isSet() {
		const hint = `add effect: "read", "idempotent_write", "non_idempotent_write" or "destructive"`
		near := lists.Keep(labels, func(label string) bool { return suggest.Distance(label, s.name) <= maxSlips })
		l.need(s, "effect", nearest(s.name, near, hint), "%s does not say what it changes", tool.Name)
	}
	tool.Retries = s.key("retries").integer(defaultRetries[tool.Effect])
	if tool.Retries > 0 && tool.Effect != "" && !tool.Effect.Repeatable() {
		l.errorf(s.key("retries").pos(), "remove retries; if running it twice is harmless, its effect is idempotent_write",
			"a %s tool is never retried, since that could repeat its effect", tool.Effect)
	}

	before := len(l.problems)
	tool.Input, tool.Output = l.input(s), l.signature(s.key("output"))
	isSound := len(l.problems) == before
	tool.Errors = lists.Map(s.key("errors").parts, l.declaredError)
	for _, example := range s.key("examples").parts {
		tool.Examples = append(tool.Examples, model.Example{
			Pos:    l.pos(example.pos()),
			Input:  l.example(example, "input", "{}", model.WithoutHostFields(tool.Input), isSound),
			Output: l.example(example, "output", "", cmp.Or(tool.Output, &model.Type{Kind: model.Object}), isSound),
		})
	}
	l.writeSettings(tool, s)
	l.checkReadings(s)
	if isSound {
		l.checkIdentity(tool, s.key("identity"))
		tool.ApprovalWhen = l.approvalCondition(s.key("approval").key("when"), tool.Input)
		tool.HTTP = l.request(tool, s.key("http"))
	}
	return tool
}

func sloOf(s *setting) *model.SLO {
	rate, _ := strconv.ParseFloat(s.key("error_rate").text, 64) // 0 if it is left out
	return choose(s.parts == nil, nil, &model.SLO{P95: s.key("p95").duration(0), ErrorRate: rate})
}

// signature lowers an input, an output or details, and returns nil for one that is left out.
func (l *loader) signature(s *setting) *model.Type {
	if !s.isSet() {
		return nil
	}
	l.only(attributesOf(s.node), s.name, "pii", "format")
	t := l.rootType(l.typeNode(s.node), s.value)
	t.Doc = l.groupDoc(s.node)
	return t
}

func (l *loader) input(tool *setting) *model.Type {
	before := len(l.problems)
	t := cmp.Or(l.signature(tool.key("input")), &model.Type{Pos: l.pos(tool.pos()), Kind: model.Object})
	if len(l.problems) == before && !isStructs(t) {
		l.errorf(tool.key("input").pos(), "name each argument, as in input: {id!: string}", "input must be a struct, or a union of structs")
	}
	return t
}

// example returns an example's input or output, and holds it against t if that is sound.
func (l *loader) example(example *setting, key string, value model.Value, t *model.Type, isSound bool) model.Value {
	at := cmp.Or(example.key(key).node, example.node)
	if example.key(key).isSet() {
		given, err := constant(at.value)
		if err != nil {
			l.errorf(at.pos(), "write a value, not a type", "in the example's %s, %v", key, err)
			return ""
		}
		value = given
	}
	if isSound && example.isValid && value != "" {
		l.checks = append(l.checks, func() {
			for _, broken := range misfits(t, value) {
				l.errorf(at.pos(), "correct the example or the type", "the example's %s does not fit: %s", key, broken)
			}
		})
	}
	return value
}

// writeSettings reads what only a write uses. A read may have the same keys,
// since it may share a base with writes.
func (l *loader) writeSettings(tool *model.Tool, s *setting) {
	idempotency, approval := l.idempotency(s.key("idempotency")), s.key("approval")
	tool.Approval = choose(approval.isSet(), approval.isValid && approval.text != "false", tool.Effect == model.Destructive)
	tool.ApprovalByOther, tool.Atomic = approval.key("by").text == "other", s.key("atomic").isTrue()
	if tool.Effect == model.Read && tool.Approval {
		l.errorf(approval.pos(), "remove approval, or make its effect idempotent_write", "a read cannot wait for approval")
	}
	if tool.Effect == model.Read && tool.Atomic {
		l.errorf(s.key("atomic").pos(), "remove atomic, or make its effect idempotent_write", "a read has no effect to commit")
	}
	if tool.Effect == "" || !tool.Effect.Writes() {
		return
	}
	tool.Idempotency, tool.AnswerWithin = idempotency, s.key("answer_within").duration(0)
	arguments := argumentsOf(tool.Input)
	if !idempotency.HostKey {
		tool.KeyArgument = freeName("idempotency_key", arguments)
	}
	if s.key("dry_run_argument").isTrue() {
		tool.DryRunArgument = freeName("dry_run", arguments)
	}
	if !tool.Effect.Repeatable() {
		tool.Identity = l.identity(tool, s)
	}
}

func freeName(name string, taken []string) string {
	for slices.Contains(taken, name) {
		name = "toolgen_" + name
	}
	return name
}

func (l *loader) idempotency(s *setting) model.Idempotency {
	window := s.key("repeat_window").duration(defaultRepeatWindow)
	retention := s.key("retention").duration(max(defaultRetention, window))
	if retention < window && s.key("repeat_window").isSet() {
		l.errorf(s.key("retention").pos(), "keep records at least as long as repeat_window", "retention is shorter than repeat_window")
	}
	return model.Idempotency{HostKey: s.key("key").text == "host", RepeatWindow: min(window, retention), Retention: retention}
}

// isArgument reports whether name is among an input's fields, and an error at n if not.
func (l *loader) isArgument(n *node, name string, arguments []string) bool {
	if slices.Contains(arguments, name) {
		return true
	}
	l.errorf(n.pos(), nearest(name, arguments, "name a field at the top of input"), "input has no field %s", shorten(string(quote(name))))
	return false
}

// argumentsOf returns the names of the fields in any branch of an input.
func argumentsOf(input *model.Type) []string {
	return lists.Distinct(slices.Concat(lists.Map(rootTypes(input), fieldNames)...))
}

func fieldNames(t *model.Type) []string {
	return lists.Map(t.Fields, func(f *model.Field) string { return f.Name })
}

// rootTypes returns what t is once references and unions are taken apart.
func rootTypes(t *model.Type) []*model.Type {
	return lists.Map(model.Alternatives(t), func(a model.Alternative) *model.Type { return a.Type })
}

// isStructs reports whether t is a struct, or a union of structs.
func isStructs(t *model.Type) bool {
	return lists.All(rootTypes(t), func(root *model.Type) bool { return root.Kind == model.Object })
}

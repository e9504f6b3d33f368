package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/display"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/toolspec"
)

// A setting is one of a tool's, as it was and as it is.
type setting struct {
	key, kind     string
	breaks        bool
	what          string
	before, after string
}

func (d *differ) settings(old, tool *model.Tool) {
	all := slices.Concat(d.callSettings(old, tool), approvalSettings(old, tool), writeSettings(old, tool), d.requestSettings(old, tool))
	for _, s := range all {
		if s.before != s.after {
			d.add(at(tool, s.key), impactOf(s.breaks), s.kind, "%s changed from %s to %s", s.what, s.before, s.after)
		}
	}
}

func impactOf(breaks bool) Impact {
	if breaks {
		return Breaking
	}
	return Safe
}

func (d *differ) callSettings(old, tool *model.Tool) []setting {
	// A write that is cut short is not tried again: nobody knows whether it happened.
	cutShort := tool.Timeout < old.Timeout && !tool.Effect.Repeatable()
	timeoutKind := "setting-changed"
	if cutShort {
		timeoutKind = "timeout-shortened"
	}
	// An open input may have had a value of its own under the new argument's name.
	dryRunBreaks := old.DryRunArgument != "" || isOpen(old.Input)
	bytesBefore, bytesAfter := resultBytes(d.before, old), resultBytes(d.after, tool)
	all := []setting{
		{"effect", "effect-changed", true, "the effect", string(old.Effect), string(tool.Effect)},
		{"timeout", timeoutKind, cutShort, "the timeout", display.Duration(old.Timeout), display.Duration(tool.Timeout)},
		{"open_world", "setting-changed", false, "open_world", onOff(isOpenWorld(old)), onOff(isOpenWorld(tool))},
		{"slo", "setting-changed", false, "the slo", objectives(old.SLO), objectives(tool.SLO)},
		{"dry_run_argument", "dry-run-changed", dryRunBreaks, "the dry-run argument", cmp.Or(old.DryRunArgument, "none"), cmp.Or(tool.DryRunArgument, "none")},
		{"tags", "tags-changed", len(lists.Without(old.Tags, tool.Tags)) > 0, "the tags", sorted(old.Tags), sorted(tool.Tags)},
		{"max_result_bytes", "limit-changed", bytesAfter < bytesBefore, "max_result_bytes", fmt.Sprint(bytesBefore), fmt.Sprint(bytesAfter)},
	}
	if old.Effect == tool.Effect {
		all = append(all, setting{"retries", "setting-changed", false, "retries", fmt.Sprint(old.Retries), fmt.Sprint(tool.Retries)})
	}
	return all
}

// UpstreamResultBytes is the default limit on an upstream's result. It is above
// the runtime's, since a client got such results before there was a gateway.
const UpstreamResultBytes = 16 << 20

func resultBytes(set *model.Toolset, tool *model.Tool) int {
	if set.Options.Upstream != nil && tool.HTTP == nil {
		return cmp.Or(tool.MaxResultBytes, UpstreamResultBytes)
	}
	return cmp.Or(tool.MaxResultBytes, toolspec.DefaultResultBytes)
}

func approvalSettings(old, tool *model.Tool) []setting {
	all := []setting{{"approval", "approval-changed", old.Approval, "approval", onOff(old.Approval), onOff(tool.Approval)}}
	if old.Approval && tool.Approval {
		all = append(all, setting{"approval", "approval-changed", old.ApprovalByOther, "who may approve", approver(old), approver(tool)})
	}
	return all
}

func writeSettings(old, tool *model.Tool) []setting {
	if !old.Effect.Writes() || !tool.Effect.Writes() {
		return nil
	}
	period := func(key, kind, what string, before, after time.Duration) setting {
		return setting{key, kind, after < before, what, display.Duration(before), display.Duration(after)}
	}
	all := []setting{
		{"idempotency", "key-source-changed", true, "the key's source", keySource(old), keySource(tool)},
		period("idempotency", "window-changed", "retention", old.Idempotency.Retention, tool.Idempotency.Retention),
		{"atomic", "atomic-changed", old.Atomic, "atomic", onOff(old.Atomic), onOff(tool.Atomic)},
		period("answer_within", "limit-changed", "answer_within", cmp.Or(old.AnswerWithin, toolspec.DefaultAnswerWithin), cmp.Or(tool.AnswerWithin, toolspec.DefaultAnswerWithin)),
	}
	if !old.Effect.Repeatable() && !tool.Effect.Repeatable() {
		all = append(all,
			identitySetting(old, tool),
			period("idempotency", "window-changed", "the repeat window", old.Idempotency.RepeatWindow, tool.Idempotency.RepeatWindow))
	}
	return all
}

func approver(tool *model.Tool) string {
	if tool.ApprovalByOther {
		return "someone other than the tenant"
	}
	return "anyone"
}

func sorted(words []string) string {
	return "[" + strings.Join(slices.Sorted(slices.Values(words)), ", ") + "]"
}

func isOpen(input *model.Type) bool {
	return slices.ContainsFunc(model.Alternatives(input), func(form model.Alternative) bool { return form.Rest != nil })
}

func isOpenWorld(tool *model.Tool) bool { return tool.OpenWorld == nil || *tool.OpenWorld }

func onOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

func objectives(slo *model.SLO) string {
	if slo == nil {
		return "none"
	}
	return fmt.Sprintf("{p95: %s, error_rate: %g}", slo.P95, slo.ErrorRate)
}

func keySource(tool *model.Tool) string {
	if tool.Idempotency.HostKey {
		return "the host"
	}
	return "the argument " + tool.KeyArgument
}

// identitySetting does not break if the same fields count, however they are listed.
func identitySetting(old, tool *model.Tool) setting {
	return setting{"identity", "identity-changed", counted(old) != counted(tool), "the identity", identity(old), identity(tool)}
}

// counted names the model's fields in an identity. The host's count in any.
func counted(tool *model.Tool) string {
	if tool.Identity.All && isOpen(tool.Input) || !hasIdentity(tool) {
		return identity(tool)
	}
	var names []string
	for _, form := range model.Alternatives(tool.Input) {
		for _, f := range form.Fields {
			if !f.Host && (tool.Identity.All || slices.Contains(tool.Identity.Fields, f.Name)) {
				names = append(names, f.Name)
			}
		}
	}
	return "only " + sorted(lists.Distinct(names))
}

func identity(tool *model.Tool) string {
	if tool.Identity.All {
		return `"all"`
	}
	return sorted(tool.Identity.Fields)
}

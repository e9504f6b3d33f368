package runtime

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/runtime/audit"
	"github.com/toolgen-dev/toolgen/runtime/codec"
	"github.com/toolgen-dev/toolgen/runtime/internal/member"
)

// Fill makes the tool's output from the JSON with which a downstream reported
// success, and keeps only what the tool declares. The call is a success however
// that JSON differs, and its reply says what was left out. If the rest is no valid
// output, the error stands for it, and the handler should return that.
func (d *Declaration[In, Out]) Fill(ctx context.Context, data []byte) (Out, error) {
	out := new(Out)
	trimmed, report := codec.Trim(d.Output, data, codec.Options{FindPrivate: true})
	if len(data) == 0 {
		trimmed, report = nil, codec.Report{}
	}
	err := fill(ctx, &d.Spec, codec.Of(d.Output, out), trimmed, &report)
	return *out, err
}

func fill(ctx context.Context, spec *Spec, out codec.Value, trimmed []byte, report *codec.Report) error {
	remark := leftOut(report.LeftOut)
	if trimmed == nil {
		return &partialOutput{of: spec}
	}
	decoded := out.Decode(trimmed, codec.Options{})
	if report.Incomplete || !decoded.OK() {
		return &partialOutput{spec, trimmed, report.Private, remark}
	}
	if a, ok := attemptFrom(ctx); ok && a.inv.tool.declared == spec {
		a.UnlessReturned(func() { a.remark = remark })
	}
	return nil
}

func leftOut(violations []codec.Violation) string {
	const maxNamed = 5
	if len(violations) == 0 {
		return ""
	}
	var paths []string
	for _, v := range violations[:min(len(violations), maxNamed)] {
		paths = append(paths, cmp.Or(v.SafePath, "/"))
	}
	if paths = slices.Compact(paths); len(violations) > maxNamed {
		paths = append(paths, "and more")
	}
	return "Left out, since it was not as the tool declares it: " + strings.Join(paths, ", ") + "."
}

// A partialOutput is a success that has no valid output.
type partialOutput struct {
	of      *Spec  // it speaks for no other tool, whose handler may pass it on
	json    []byte // what did fit; nil if nothing did
	private []codec.Span
	remark  string
}

func (p *partialOutput) Error() string {
	return p.of.Name + " succeeded, but its result is not as it declares"
}

// result keeps the JSON out of the result member, which clients hold to the
// tool's output schema.
func (p *partialOutput) result(replayed bool) Result {
	message := "The call succeeded, but its result could not be read."
	if p.json != nil {
		message = strings.TrimSpace("The call succeeded, but its result is not all that the tool declares. " + p.remark)
	}
	reply := member.Flag([]byte(`{"status":"ok"`), "replayed", replayed)
	reply = member.Raw(member.String(reply, "message", message), "partial_result", p.json)
	return Result{json: append(reply, '}'), output: p.json, status: audit.StatusOK, replayed: replayed, private: p.private}
}

func (inv *invocation) succeededInPart(a *attempt, p *partialOutput) outcome {
	o := outcome{result: p.result(false), verdict: happened}
	o.result.attachments = a.attachments
	if limit := inv.resultLimit(inv.tool); len(p.json) > limit {
		o.result = resultTooLarge(inv.tool.spec.Effect, sizeOf(p.json, new(codec.Report), limit), limit).Result()
	}
	return o
}

// withRemark adds a message to an ok reply, unless that is empty.
func (r Result) withRemark(message string) Result {
	if message != "" {
		r.json = append(member.String(r.json[:len(r.json)-1], "message", message), '}')
	}
	return r
}

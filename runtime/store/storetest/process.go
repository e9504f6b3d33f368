package storetest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/codec"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

type handler = func(context.Context, input) (output, error)

// A setup says how a process differs from the usual one.
type setup struct {
	handler    handler
	timeout    time.Duration
	lease      time.Duration
	retention  time.Duration // and the repeat window
	reconciles bool
	approver   runtime.Approver
	deployed   bool   // the input has gained a field with a default
	amount     string // the default amount, if it is not 1
	change     func(*runtime.Spec)
	options    []runtime.Option
}

// A process is a registry with a connection of its own.
type process struct {
	*runtime.Registry
	*link
	w *world
}

func (w *world) start(s setup) *process {
	p, err := w.tryStart(s)
	require.NoError(w.t, err)
	return p
}

func (w *world) tryStart(s setup) (_ *process, err error) {
	if s.handler == nil {
		s.handler = w.act
	}
	p := &process{w: w, link: &link{Store: w.connect(), clock: &w.clock}}
	options := []runtime.Option{
		runtime.WithTools(tools(s)), runtime.WithStore(p.link), runtime.WithLease(cmp.Or(s.lease, lease)),
		runtime.WithApprover(s.approver), runtime.WithBackoff(runtime.Backoff{First: time.Millisecond}),
		runtime.WithLogger(slog.New(slog.NewTextHandler(w, nil))),
	}
	if s.reconciles {
		options = append(options, runtime.WithReconciler(w.lookUp))
	}
	p.Registry, err = runtime.New(append(options, s.options...)...)
	return p, err
}

func tools(s setup) runtime.Toolset {
	in := codec.Struct(func(v *input) []codec.Member {
		members := []codec.Member{
			codec.Required("order", &v.Order, codec.String[string]()),
			codec.Defaulted("amount", &v.Amount, codec.Int[int64](codec.Min(1)), cmp.Or(s.amount, `1`)),
			codec.OptionalSlice("items", &v.Items, codec.List(codec.String[string](codec.Format("uuid")), codec.UniqueItems())),
			codec.Defaulted("currency", &v.Currency, codec.String[string](), `"usd"`),
			codec.Optional("reason", &v.Reason, codec.PII(codec.String[string]())),
		}
		if s.deployed {
			members = append(members, codec.Defaulted("speed", &v.Speed, codec.String[string](), `"normal"`))
		}
		return members
	})
	out := codec.Struct(func(v *output) []codec.Member {
		return []codec.Member{codec.Required("receipt", &v.Receipt, codec.String[string](codec.MinLength(1)))}
	})
	declined := runtime.DeclareError(codec.Struct(func(*declinedError) []codec.Member { return nil }),
		runtime.ErrorInfo{Code: "DECLINED", Category: runtime.CategoryNominal})
	preview := func(_ context.Context, in input) (string, error) {
		return fmt.Sprintf("Would erase %s because %s.", in.Order, *cmp.Or(in.Reason, new("asked"))), nil
	}
	var bound []runtime.Tool
	var definitions []string
	for _, spec := range []runtime.Spec{
		{Name: refund, Effect: runtime.NonIdempotentWrite, Identity: []string{"order", "amount"}, KeyArgument: "key"},
		{Name: erase, Effect: runtime.Destructive, Identity: []string{"order"}, Approval: true, KeyArgument: "key"},
		{Name: set, Effect: runtime.IdempotentWrite, Retries: 2, KeyArgument: "key"},
		{Name: charge, Effect: runtime.NonIdempotentWrite, HostKey: true},
	} {
		spec.Timeout, spec.Errors = cmp.Or(s.timeout, 2*patience), []runtime.ErrorSpec{declined}
		spec.RepeatWindow, spec.Retention = cmp.Or(s.retention, 24*time.Hour), cmp.Or(s.retention, 72*time.Hour)
		if s.change != nil {
			s.change(&spec)
		}
		d := runtime.Declaration[input, output]{Spec: spec, Input: in, Output: out}
		bound, definitions = append(bound, d.Bind(s.handler, preview)), append(definitions, fmt.Sprintf(`{"name":%q,"title":"A title","description":"Some prose."}`, spec.Name))
	}
	return runtime.NewToolset(`{"tools":[`+strings.Join(definitions, ",")+`]}`, bound...)
}

const order = `"order":"o1","amount":500`

func orderNumber(n int) string { return fmt.Sprintf(`"order":"o%d"`, n) }

// request is a call by the usual tenant, in the usual conversation. fields are
// members of a JSON object.
func request(tool, key, fields string) runtime.Call {
	call := runtime.Call{Name: tool, Tenant: "user_1", Conversation: "c1", Arguments: []byte("{" + fields + "}"), IdempotencyKey: key}
	if tool != charge {
		quoted, _ := json.Marshal(key)
		call.Arguments, call.IdempotencyKey = fmt.Appendf(nil, `{"key":%s,%s}`, quoted, fields), ""
	}
	return call
}

func from(tenant, conversation string, call runtime.Call) runtime.Call {
	call.Tenant, call.Conversation = tenant, conversation
	return call
}

// A reply is what the model reads.
type reply struct {
	Status, Error, Message string
	Replayed, Retryable    bool
	Escalate               bool
	Result                 output
	Details                struct {
		State       string
		Progress    runtime.Progress
		Result      output
		RepeatKey   string `json:"repeat_key"`
		OperationID string `json:"operation_id"`
		ApprovalID  string `json:"approval_id"`
	}
}

// The usual kinds of reply.
const (
	ran        = "ok"
	replayed   = "replayed"
	unknown    = runtime.CodeOutcomeUnknown
	duplicate  = runtime.CodePossibleDuplicate
	inProgress = runtime.CodeInProgress
)

func (r reply) kind() string {
	if r.Replayed {
		return replayed
	}
	return cmp.Or(r.Error, r.Status)
}

func (p *process) send(ctx context.Context, call runtime.Call) (r reply) {
	if err := json.Unmarshal(p.Call(ctx, call).JSON(), &r); err != nil {
		r.Error = err.Error()
	}
	return r
}

// expect sends a call, whose reply must be of the given kind.
func (p *process) expect(kind string, call runtime.Call) reply {
	p.w.t.Helper()
	r := p.send(p.w.t.Context(), call)
	require.Equal(p.w.t, kind, r.kind(), "%s got %+v", call.Arguments, r)
	return r
}

func (p *process) sendAside(ctx context.Context, call runtime.Call) <-chan reply {
	replies := make(chan reply, 1)
	go func() { replies <- p.send(ctx, call) }()
	return replies
}

// requireWaiting returns what waits for a person, which must be in these states.
func (p *process) requireWaiting(states ...store.State) []store.Record {
	p.w.t.Helper()
	records, err := p.Waiting(p.w.t.Context())
	require.NoError(p.w.t, err)
	var got []store.State
	for _, r := range records {
		got = append(got, r.State)
	}
	require.Equal(p.w.t, states, got)
	return records
}

func (p *process) drain() {
	p.w.t.Helper()
	ctx, cancel := context.WithTimeout(p.w.t.Context(), patience)
	defer cancel()
	require.NoError(p.w.t, p.Shutdown(ctx))
}

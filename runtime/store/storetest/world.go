package storetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/internal/journal"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

// The tools of the scenarios. They share their types and their handler.
const (
	refund = "refund" // non-idempotent
	erase  = "erase"  // destructive, with approval
	set    = "set"    // idempotent
	charge = "charge" // non-idempotent, with the host's key
)

const (
	lease    = journal.DefaultLease
	patience = 30 * time.Second      // for what must happen soon
	brief    = 20 * time.Millisecond // a timeout for handlers that are held up for good
)

var errReset = errors.New("connection reset")

type input struct {
	Order    string
	Amount   int64
	Currency string
	Reason   *string
	Items    []string
	Speed    string // only after a deploy
}

type output struct{ Receipt string }

type declinedError struct{}

func (declinedError) Error() string { return "declined" }

// An effect is a line in the downstream's ledger, which never deduplicates.
type effect struct {
	input
	operation string
}

// A world is a database and a downstream, which processes share.
type world struct {
	t       *testing.T
	connect func() store.Store
	direct  store.Store
	clock   clock

	mu     sync.Mutex
	ledger []effect
	log    strings.Builder
}

func newWorld(t *testing.T, connect func() store.Store) *world {
	return &world{t: t, connect: connect, direct: connect()}
}

func (w *world) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(line)
}

func (w *world) logged(text string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.Contains(w.log.String(), text)
}

// act is the handler that does its job.
func (w *world) act(ctx context.Context, in input) (output, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ledger = append(w.ledger, effect{in, runtime.OperationID(ctx)})
	return output{fmt.Sprint(in.Order, "#", len(w.ledger))}, nil
}

// requireEffects returns the ledger, which must have n lines.
func (w *world) requireEffects(n int) []effect {
	w.t.Helper()
	w.mu.Lock()
	ledger := slices.Clone(w.ledger)
	w.mu.Unlock()
	require.Len(w.t, ledger, n, "effects")
	return ledger
}

// lookUp is a reconciler that reads the ledger.
func (w *world) lookUp(_ context.Context, op runtime.Operation) (runtime.Outcome, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for i, e := range w.ledger {
		if e.operation == op.ID {
			return runtime.Happened(output{fmt.Sprint(e.Order, "#", i+1)}), nil
		}
	}
	return runtime.NotHappened(), nil
}

func (w *world) skip(d time.Duration) {
	require.NoError(w.t, w.clock.skip(w.t.Context(), w.direct, d))
}

func (w *world) await(what string, done func() bool) {
	w.t.Helper()
	require.Eventually(w.t, done, patience, 5*time.Millisecond, what)
}

// A gate holds handlers up, whatever their contexts say.
type gate struct {
	reached chan string // the operation id of each handler that comes to it
	opened  chan struct{}
	open    func()
}

func (w *world) gate() *gate {
	g := &gate{reached: make(chan string, 128), opened: make(chan struct{})}
	g.open = sync.OnceFunc(func() { close(g.opened) })
	w.t.Cleanup(g.open)
	return g
}

func (g *gate) pass(ctx context.Context) {
	g.reached <- runtime.OperationID(ctx)
	<-g.opened
}

func (g *gate) before(h handler) handler {
	return func(ctx context.Context, in input) (output, error) {
		g.pass(ctx)
		return h(ctx, in)
	}
}

func receive[T any](t *testing.T, c <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-c:
	case <-time.After(patience):
		require.FailNow(t, "waited in vain")
	}
	return value
}

func failing(err error) handler {
	return func(context.Context, input) (output, error) { return output{}, err }
}

// actThenFail is a handler that takes effect, and has no valid output.
func (w *world) actThenFail(err error) handler {
	return func(ctx context.Context, in input) (output, error) {
		_, _ = w.act(ctx, in)
		return output{}, err
	}
}

// A stalled call is one whose handler waits to begin.
type stalled struct {
	*process
	id      string
	gate    *gate
	replies <-chan reply
}

// stall sends a call to a process of its own, and returns once the call is claimed.
func (w *world) stall(s setup, call runtime.Call) stalled {
	g := w.gate()
	if s.handler == nil {
		s.handler = w.act
	}
	s.handler = g.before(s.handler)
	p := w.start(s)
	replies := p.sendAside(context.Background(), call)
	return stalled{p, receive(w.t, g.reached), g, replies}
}

// resume lets the handler run, and returns the kind of its reply.
func (s stalled) resume() string {
	s.gate.open()
	return receive(s.w.t, s.replies).kind()
}

// kill has a process stop dead between its claim and its effect, and returns the operation's id.
func (w *world) kill(s setup, call runtime.Call) string {
	s.handler = failing(errReset)
	doomed := w.stall(s, call)
	doomed.down.Store(true)
	return doomed.id
}

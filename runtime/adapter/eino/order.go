package eino

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/compose"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/loop"
)

// eino tells a tool nothing of the calls beside it. But before a node starts
// any, it shows the arguments of each to a handler, in the model's order. That
// handler gives each call a place in a queue, and a middleware makes it wait there.

// A run is one invocation of a graph or an agent.
type run struct {
	caller runtime.Call

	mu     sync.Mutex
	queues map[string]*queue // by the address of the node
}

// A queue holds the calls of one turn.
type queue struct {
	places    map[string]*place // by ticket
	lastWrite []*place          // none or one
	reads     []*place          // since that
	started   bool
	ended     map[string][]*place // by the id of the call
}

type place struct {
	queue           *queue
	caller          runtime.Call
	name, arguments string
	after           []*place // the calls that must end first

	// These are read by later calls once done is closed.
	done    chan struct{}
	stopped bool        // the run ends with this call unanswered
	failure *loop.Reply // that later calls were planned on the success of
}

type (
	runKey   struct{}
	placeKey struct{}
)

// WithCaller returns the context for one run or one resumption. Its calls take
// their Tenant, Conversation, HostArguments and other settings from caller.
func WithCaller(ctx context.Context, caller runtime.Call) context.Context {
	return context.WithValue(ctx, runKey{}, &run{caller: caller, queues: map[string]*queue{}})
}

func runFrom(ctx context.Context) (*run, error) {
	if r, ok := ctx.Value(runKey{}).(*run); ok {
		return r, nil
	}
	return nil, errors.New("toolgen: the context of the run must come from WithCaller")
}

// enqueue gives a call its place, and returns the ticket by which inOrder finds it.
func (t *Tools) enqueue(ctx context.Context, name, arguments string) (string, error) {
	registered, ours := t.catalog.Registry.Tool(name)
	if !ours {
		return arguments, nil
	}
	r, err := runFrom(ctx)
	if err != nil {
		return "", err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	node := compose.GetCurrentAddress(ctx).String()
	q := r.queues[node]
	if q == nil || q.started {
		q = &queue{places: map[string]*place{}, ended: map[string][]*place{}}
		r.queues[node] = q
	}

	p := &place{queue: q, caller: r.caller, name: name, arguments: arguments, after: q.lastWrite, done: make(chan struct{})}
	if registered.Effect().Writes() {
		p.after = slices.Concat(q.lastWrite, q.reads)
		q.lastWrite, q.reads = []*place{p}, nil
	} else {
		q.reads = append(q.reads, p)
	}
	// The ticket is the arguments, padded so that no other call has the same.
	ticket := strings.TrimRight(arguments, " ") + strings.Repeat(" ", len(q.places))
	q.places[ticket] = p
	return ticket, nil
}

// take returns the place of the call that ctx is for.
func (r *run) take(ctx context.Context, input *compose.ToolInput) (*place, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	address := compose.GetCurrentAddress(ctx) // of the node, and then of the call
	q := cmp.Or(r.queues[address[:max(len(address)-1, 0)].String()], new(queue))
	q.started = true
	p := q.places[input.Arguments]
	if p == nil || p.name != input.Name {
		return nil, errNoOrder
	}
	delete(q.places, input.Arguments)
	return p, nil
}

// inOrder holds each of the registry's calls until those before it have ended.
func (t *Tools) inOrder(next compose.InvokableToolEndpoint) compose.InvokableToolEndpoint {
	return func(ctx context.Context, input *compose.ToolInput) (*compose.ToolOutput, error) {
		if _, ours := t.catalog.Registry.Tool(input.Name); !ours {
			return next(ctx, input)
		}
		r, err := runFrom(ctx)
		if err != nil {
			return nil, err
		}
		p, err := r.take(ctx, input)
		if err != nil {
			return nil, err
		}
		p.stopped = true // unless it gets to its end
		defer close(p.done)
		output, err := p.call(ctx, *input, next)
		p.stopped = err != nil
		if _, interrupted := compose.IsInterruptRerunError(err); err != nil && !interrupted {
			return nil, err
		}
		if clash := r.end(p, input.CallID); clash != nil {
			return nil, clash
		}
		return output, err
	}
}

func (p *place) call(ctx context.Context, input compose.ToolInput, next compose.InvokableToolEndpoint) (*compose.ToolOutput, error) {
	if err := p.wait(ctx); err != nil {
		return nil, err
	}
	input.Arguments = p.arguments
	return next(context.WithValue(ctx, placeKey{}, p), &input)
}

// end fails if a resumption would take p's call for another. A checkpoint keeps
// results by the call's id, and interrupts by its tool and id, so a call that never
// ran would be answered with another's success.
func (r *run) end(p *place, id string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, other := range p.queue.ended[id] {
		if p.stopped != other.stopped || p.stopped && p.name == other.name {
			return fmt.Errorf("toolgen: the run has stopped and cannot be resumed, because calls to %s and %s share the id %q; have the chat model give each call its own", other.name, p.name, id)
		}
	}
	p.queue.ended[id] = append(p.queue.ended[id], p)
	return nil
}

// wait returns an interrupt if an earlier call has stopped the run. eino then
// makes this call again when the run is resumed.
func (p *place) wait(ctx context.Context) error {
	for _, earlier := range p.after {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-earlier.done:
		}
		if earlier.stopped {
			return p.hold(ctx, earlier)
		}
		p.failure = cmp.Or(p.failure, earlier.failure)
	}
	return nil
}

func (p *place) hold(ctx context.Context, earlier *place) error {
	info := p.name + " waits for the call to " + earlier.name + " before it"
	if _, escalated, state := tool.GetInterruptState[string](ctx); escalated {
		return tool.StatefulInterrupt(ctx, info, state)
	}
	return tool.Interrupt(ctx, info)
}

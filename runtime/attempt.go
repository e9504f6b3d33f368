package runtime

import (
	"context"
	"fmt"
	goruntime "runtime"
	"strings"
	"sync"
	"time"
)

// An attempt is one run of a handler or a preview. It has a goroutine of its
// own, so that the timeout holds whatever that code does.
//
// It is also that code's context. Many handlers never look at theirs, so the
// real one, with its timer and its place among the parent's children, is made
// on first use.
type attempt struct {
	parent      context.Context
	inv         *invocation
	job         job
	operationID string
	deadline    time.Time
	waiter      *waiter
	running     sync.WaitGroup

	// These may be read once the goroutine has returned.
	err      error
	preview  string
	panicked string

	mu          sync.Mutex
	real        context.Context
	cancel      context.CancelFunc
	finished    bool
	abandoned   bool
	attachments []Attachment

	reporting sync.Mutex // held around OnProgress
}

// An ending is why the wait for an attempt ended.
type ending int8

const (
	returned ending = iota
	expired
	canceled
)

// A waiter carries the news of one attempt. It is reused only if nothing more
// can arrive on it.
type waiter struct {
	events chan ending
	timer  *time.Timer
}

func newWaiter() *waiter {
	w := &waiter{events: make(chan ending, 2)}
	w.timer = time.AfterFunc(time.Hour, func() { w.events <- expired })
	w.timer.Stop()
	return w
}

func (inv *invocation) launch(ctx context.Context, j job, previewing bool) *attempt {
	timeout := inv.tool.spec.Timeout
	a := &attempt{parent: ctx, inv: inv, job: j, operationID: inv.operationID, deadline: time.Now().Add(timeout), waiter: inv.waiters.Get().(*waiter)}
	a.waiter.timer.Reset(timeout)
	a.running.Add(1)
	go a.work(previewing)
	return a
}

func (a *attempt) work(previewing bool) {
	completed := false
	defer func() {
		if !completed {
			a.panicked = describePanic(recover())
		}
		a.mu.Lock()
		a.finished = true
		if a.cancel != nil {
			a.cancel()
		}
		a.mu.Unlock()
		a.running.Done()
		a.waiter.events <- returned
	}()
	if previewing {
		a.preview, a.err = a.job.preview(a)
	} else {
		a.err = a.job.handle(a)
	}
	completed = true
}

// wait waits until the attempt returns, its time is up or ctx is done.
func (a *attempt) wait(ctx context.Context) ending {
	end := canceled
	if done := ctx.Done(); done == nil {
		end = <-a.waiter.events
	} else {
		select {
		case end = <-a.waiter.events:
		case <-done:
		}
	}
	if a.waiter.timer.Stop() && end == returned {
		a.inv.waiters.Put(a.waiter)
	}
	if end != returned {
		a.mu.Lock()
		a.abandoned = true
		a.mu.Unlock()
		a.inv.abandoned = append(a.inv.abandoned, a)
	}
	return end
}

// returnsWithin gives an expired attempt a little longer.
func (a *attempt) returnsWithin(grace time.Duration) bool {
	select {
	case <-a.waiter.events:
		return true
	case <-time.After(grace):
		return false
	}
}

func (a *attempt) context() context.Context {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.real == nil {
		if a.real, a.cancel = context.WithDeadline(a.parent, a.deadline); a.finished {
			a.cancel()
		}
	}
	return a.real
}

func (a *attempt) Done() <-chan struct{} { return a.context().Done() }
func (a *attempt) Err() error            { return a.context().Err() }

func (a *attempt) Deadline() (time.Time, bool) {
	if deadline, ok := a.parent.Deadline(); ok && deadline.Before(a.deadline) {
		return deadline, true
	}
	return a.deadline, true
}

type attemptKey struct{}

// Value asks the real context once there is one: that is how the context
// package finds it, and ties children to it without a goroutine each.
func (a *attempt) Value(key any) any {
	if key == (attemptKey{}) {
		return a
	}
	a.mu.Lock()
	ctx := a.real
	a.mu.Unlock()
	if ctx == nil {
		ctx = a.parent
	}
	return ctx.Value(key)
}

// isolate runs user code that has no timeout, and returns the description of
// its panic, if any. The goroutine is for Goexit, which cannot be recovered.
func isolate(f func()) string {
	done := make(chan string, 1)
	go func() {
		completed := false
		defer func() {
			if !completed {
				done <- describePanic(recover())
			}
		}()
		f()
		completed = true
		done <- ""
	}()
	return <-done
}

// describePanic is called while the goroutine unwinds. Its trace leaves out the
// arguments that debug.Stack prints, which may be private.
func describePanic(value any) string {
	var text strings.Builder
	if value == nil {
		text.WriteString("the goroutine exited")
	} else {
		fmt.Fprintf(&text, "panic: %v", value)
	}
	callers := make([]uintptr, 32)
	frames := goruntime.CallersFrames(callers[:goruntime.Callers(3, callers)])
	for more := true; more; {
		var frame goruntime.Frame
		if frame, more = frames.Next(); !strings.HasPrefix(frame.Function, "runtime.") {
			fmt.Fprintf(&text, "\n%s\n\t%s:%d", frame.Function, frame.File, frame.Line)
		}
	}
	return text.String()
}

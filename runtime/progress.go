package runtime

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/internal/isolate"
)

const (
	maxQueuedReports = 8
	// progressPatience is how long a report waits for a slow host once there is a
	// newer one, and how long a reply waits for the reports before it.
	progressPatience = 250 * time.Millisecond
)

// Progress says how far a handler has come. Total is zero if it is not known.
type Progress struct {
	Done    float64 `json:"done"`
	Total   float64 `json:"total,omitempty"`
	Message string  `json:"message,omitempty"`
}

// ReportProgress tells how far the handler has come, and never blocks. The report
// goes to the call's OnProgress, and into the IN_PROGRESS replies of a write.
func ReportProgress(ctx context.Context, p Progress) {
	if a, ok := attemptFrom(ctx); ok && a.inv.progress != nil && a.Awaited() {
		a.inv.progress.report(p, func(p Progress) {
			a.inv.logPanic(ctx, "OnProgress", isolate.Do(func() { a.inv.call.OnProgress(p) }))
		})
	}
}

// Progress returns the latest progress in an IN_PROGRESS reply.
func (r Result) Progress() (Progress, bool) {
	var details struct{ Progress *Progress }
	if r.Code() != CodeInProgress || json.Unmarshal(r.failure.Details, &details) != nil || details.Progress == nil {
		return Progress{}, false
	}
	return *details.Progress, true
}

// A progressRelay stands between a handler and a host that may be slow to listen.
type progressRelay struct {
	mu        sync.Mutex
	latest    *Progress
	listening bool
	queue     []queuedReport
	delivered chan struct{} // closed when the queue is empty; nil while nobody is emptying it
}

type queuedReport struct {
	Progress
	at time.Time
}

func (r *progressRelay) report(p Progress, deliver func(Progress)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.latest = &p
	if !r.listening {
		return
	}
	if len(r.queue) == maxQueuedReports {
		r.queue = r.queue[1:]
	}
	r.queue = append(r.queue, queuedReport{p, time.Now()})
	if r.delivered == nil {
		r.delivered = make(chan struct{})
		go func() {
			for p, ok := r.next(); ok; p, ok = r.next() {
				deliver(p)
			}
		}()
	}
}

func (r *progressRelay) next() (Progress, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(r.queue) > 1 && time.Since(r.queue[0].at) > progressPatience {
		r.queue = r.queue[1:]
	}
	if len(r.queue) == 0 {
		close(r.delivered)
		r.delivered = nil
		return Progress{}, false
	}
	p := r.queue[0].Progress
	r.queue = r.queue[1:]
	return p, true
}

// end lets the reports so far go out ahead of the reply. No other starts after it.
func (r *progressRelay) end() {
	r.mu.Lock()
	delivered := r.delivered
	r.listening = false
	r.mu.Unlock()
	if delivered == nil {
		return
	}
	select {
	case <-delivered:
	case <-time.After(progressPatience):
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queue = nil
}

func (r *progressRelay) last() *Progress {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.latest
}

// progressJSON returns the latest report as it is stored and as replies show it, or nil.
func (inv *invocation) progressJSON() []byte {
	last := inv.progress.last()
	if last == nil {
		return nil
	}
	p := *last
	p.Message = inv.masked(p.Message)
	text, _ := json.Marshal(p) // NaN is no progress
	return text
}

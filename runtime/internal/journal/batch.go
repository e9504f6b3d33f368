package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

const (
	storeTimeout   = 10 * time.Second // for one batch, and for a step's wait in the queue
	batchSteps     = 256
	batchBytes     = 8 << 20
	batchConflicts = 3 // before the steps of a batch go one by one

	// A queue of this many steps is worth a commit of its own, beside the one under
	// way. Shorter ones lose more by sharing less than they gain by not waiting.
	overlapSteps = 32

	// A conflict costs a whole batch a second write, while a read is shared. So
	// after one, this many batches read first, and do not overlap.
	readFirstBatches = 16
)

var errBacklog = errors.New("the store is too slow to keep up")

// A step is one transition of the state machine. Its run may be called many
// times, on ever better views, and only the last one counts. It must ask for the
// same rows each time that it sees the same rows.
type step struct {
	run  func(*view)
	size int // bytes of arguments or result that it stores

	// Either of these saves the read before the write. A wrong guess is safe,
	// because the write is conditional on it.
	known   []*entry    // the rows as this process last wrote them
	inserts func() bool // whether its last run took every name that it did not find

	queued time.Time
	done   chan error
}

// A batcher commits in groups: the steps that arrive during one write share the
// next. A lone caller does its own write, and waits for nobody.
type batcher struct {
	journal   *Journal
	readFirst atomic.Int32 // batches that are yet to read first

	mu       sync.Mutex
	queue    []*step
	flushers int // two at most, which meet in the store as two processes would
}

// do returns once s has run and what it put is durable. It takes no context: a
// caller that left early could not know what became of its step.
func (b *batcher) do(s *step) error {
	b.mu.Lock()
	if b.flushers > 0 {
		s.queued, s.done = time.Now(), make(chan error, 1)
		b.queue = append(b.queue, s)
		if b.flushers == 1 && b.mayOverlap() {
			if batch := b.take(); batch != nil {
				b.flushers++
				go b.flush(batch)
			}
		}
		b.mu.Unlock()
		return <-s.done
	}
	b.flushers++
	b.mu.Unlock()

	err := b.transact([]*step{s})
	if batch := b.next(); batch != nil {
		go b.flush(batch)
	}
	return err
}

func (b *batcher) mayOverlap() bool { return len(b.queue) >= overlapSteps && b.readFirst.Load() <= 0 }

// next gives a flusher its next batch, or retires it. The last one empties the queue.
func (b *batcher) next() (batch []*step) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.flushers == 1 || b.mayOverlap() {
		batch = b.take()
	}
	if batch == nil {
		b.flushers--
	}
	return batch
}

// take removes a batch from the queue, with b.mu held.
func (b *batcher) take() (batch []*step) {
	for size := 0; len(b.queue) > 0 && len(batch) < batchSteps && size < batchBytes; b.queue = b.queue[1:] {
		if s := b.queue[0]; time.Since(s.queued) > storeTimeout {
			s.done <- errBacklog
		} else {
			batch, size = append(batch, s), size+s.size
		}
		b.queue[0] = nil
	}
	return batch
}

func (b *batcher) flush(batch []*step) {
	for ; batch != nil; batch = b.next() {
		err := b.transact(batch)
		// One hot or damaged row must not fail the steps that only share its batch.
		split := len(batch) > 1 && (errors.Is(err, store.ErrConflict) || errors.Is(err, errDamaged))
		for _, s := range batch {
			if split {
				err = b.transact([]*step{s})
			}
			s.done <- err
		}
	}
}

func catchStorePanic(err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("the store panicked: %v", p)
	}
}

func (b *batcher) transact(batch []*step) (err error) {
	defer catchStorePanic(&err)
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	known, blind := b.guesses(batch)
	err = b.try(ctx, batch, known, blind)
	for tries := 1; errors.Is(err, store.ErrConflict) && ctx.Err() == nil && (len(batch) == 1 || tries < batchConflicts); tries++ {
		err = b.try(ctx, batch, nil, false)
	}
	return err
}

// guesses returns the rows that the steps remember, and whether the batch may take
// the rows that it inserts for absent, without reading.
func (b *batcher) guesses(batch []*step) (known []*entry, blind bool) {
	for _, s := range batch {
		known = append(known, s.known...)
	}
	if len(batch) > 1 && b.readFirst.Load() > 0 {
		b.readFirst.Add(-1)
		return known, false
	}
	return known, true
}

// try runs the steps until they have seen every row that they ask for, and commits.
func (b *batcher) try(ctx context.Context, batch []*step, known []*entry, blind bool) error {
	v, err := b.journal.evaluate(ctx, b.journal.store, known, func(v *view) (complete bool) {
		for _, s := range batch {
			before := v.misses()
			s.run(v)
			blind = blind && (v.misses() == before || s.inserts != nil && s.inserts())
		}
		return blind || v.misses() == 0
	})
	if err != nil {
		return err
	}
	if slices.ContainsFunc(known, func(e *entry) bool { return v.edits[e.key] == nil }) {
		return store.ErrConflict // no write would check this guess
	}
	err = v.commit(func(change store.Change) (time.Time, error) { return b.journal.store.Write(ctx, change) })
	if len(batch) > 1 && errors.Is(err, store.ErrConflict) {
		b.readFirst.Store(readFirstBatches)
	}
	return err
}

package journal

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

// A running write renews its lease, and tells its progress, in a small row of its
// own, its pulse. So a renewal does not write the arguments again, and a store with
// one writer can take it while an atomic write is holding that.
const (
	renewalsPerLease = 3
	progressInterval = 500 * time.Millisecond
	pulseLeases      = 2 // how long a pulse is kept
)

// ErrLeaseLost is the cause with which a handler's context ends when its claim can
// no longer be held, shortly before anybody else could take it for dead.
var ErrLeaseLost = errors.New("the write's lease could not be renewed")

func pulseKey(token string) store.Key { return store.LeaseKey(hash("pulse", token)) }

// decodeAll decodes rows, and gives the unsettled ones their pulses.
func (j *Journal) decodeAll(ctx context.Context, from reader, rows []store.Row) ([]*entry, error) {
	entries := make([]*entry, len(rows))
	var unsettled []*entry
	for i, row := range rows {
		e, err := decode(j.ring(), row)
		if err != nil {
			return nil, err
		}
		entries[i] = e
		if e.unsettled() {
			unsettled = append(unsettled, e)
		}
	}
	if len(unsettled) == 0 {
		return entries, nil
	}
	_, err := j.inspect(ctx, from, func(v *view) {
		for _, e := range unsettled {
			e.pulse = v.get(pulseKey(e.Token))
		}
	})
	return entries, err
}

// A heartbeat is an attempt's side of its pulse. Its fields belong to whoever beats.
type heartbeat struct {
	pulseKey store.Key
	renewed  time.Time // when the last write that renewed the lease was sent
	told     []byte    // the progress in that write
	due      bool
}

func (j *Journal) beatInterval() time.Duration {
	return min(j.Lease/renewalsPerLease, progressInterval)
}

// startBeating costs only a timer until the first beat, which most attempts never see.
func (a *Attempt) startBeating() {
	stopped := make(chan struct{})
	first := time.AfterFunc(a.j.beatInterval()-time.Since(a.renewed), func() { a.beat(stopped) })
	a.stopBeating = func() {
		first.Stop()
		close(stopped)
	}
}

// beat renews the lease and tells new progress. Failing that, it ends the handler's
// context a fifth of a lease before the lease ends.
func (a *Attempt) beat(stopped <-chan struct{}) {
	renewal := a.j.Lease / renewalsPerLease
	safeFor := func() time.Duration { return a.j.Lease - a.j.Lease/5 - time.Since(a.renewed) }
	watchdog := time.AfterFunc(safeFor(), func() {
		if a.atomic == nil && !a.finished.Load() {
			a.lose(ErrLeaseLost)
		}
	})
	defer watchdog.Stop()
	for {
		var progress []byte
		if a.claim.Progress != nil {
			progress = a.claim.Progress()
		}
		pause := a.j.beatInterval()
		if a.due || time.Since(a.renewed)+pause > renewal || !bytes.Equal(progress, a.told) {
			switch err := a.renew(progress); {
			case errors.Is(err, errFenced):
				return
			case err != nil:
				a.j.log().Warn("toolgen: a running write's lease was not renewed", "operation", a.entry.ID, "error", err)
				pause = min(pause, renewal/4)
			default:
				watchdog.Reset(safeFor())
			}
		}
		select {
		case <-stopped:
			return
		case <-time.After(pause):
		}
	}
}

// renew writes the pulse, and then makes sure that the operation is still the attempt's.
func (a *Attempt) renew(progress []byte) error {
	sent := time.Now()
	a.due = true
	err := a.j.pulses.do(&step{run: func(v *view) {
		v.replace(entry{key: a.pulseKey, Retention: pulseLeases * a.j.Lease, body: progress})
	}})
	held := true
	if err == nil && a.atomic == nil {
		_, err = a.j.look(func(v *view) {
			e := a.own(v)
			held = e != nil && e.unsettled()
		})
	}
	switch {
	case err != nil:
		return err
	case !held:
		a.lose(ErrLeaseLost)
		return errFenced
	}
	a.renewed, a.told, a.due = sent, progress, false
	return nil
}

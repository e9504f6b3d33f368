package journal

import (
	"bytes"
	"context"
	"time"
)

// noticeLease is how long a journal has for a notice that it has taken on. After
// that it is taken for dead, and whichever journal sees the entry next tells again.
const noticeLease = time.Minute

// watch looks out for what dead processes have left, until Drain.
func (j *Journal) watch() {
	for sleep(j.open, j.Lease/2) {
		ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
		if _, err := j.fileOpen(ctx); err != nil {
			j.log().Warn("toolgen: the store was not searched for unknown calls", "error", err)
		}
		cancel()
	}
}

// owesNotice reports whether this journal should take on the notice of e.
func (j *Journal) owesNotice(e *entry, now time.Time) bool {
	return j.OnWaiting != nil && e.listed() && !e.Logged && (e.Place == nil || e.Untold && now.Sub(e.Telling) >= noticeLease)
}

// announce tells of a stored entry, and only then records that it has.
func (j *Journal) announce(e *entry, now time.Time) {
	j.Hold()
	go func() {
		defer j.Release()
		j.OnWaiting(e.record(now))
		err := j.do(&step{size: len(e.Arguments), run: func(v *view) {
			if waiting := v.get(e.key); waiting != nil && waiting.Untold && bytes.Equal(waiting.Place, e.Place) {
				told := *waiting
				told.Untold = false
				v.move(told)
			}
		}})
		if err != nil {
			j.log().Warn("toolgen: the notice of a waiting call may be repeated", "id", e.ID, "error", err)
		}
	}()
}

package store

import (
	"context"
	"log/slog"
	"time"
)

const (
	sweepInterval = time.Minute
	sweepLimit    = 500                   // rows a transaction, so that no claim waits long
	sweepPause    = 10 * time.Millisecond // between transactions, to let claims in
)

// KeepClean sweeps s in the background, at once and then every minute, until
// stop is called. It is for the authors of stores, to call when one is opened.
func KeepClean(s Store) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		for ctx.Err() == nil {
			pause := sweepInterval
			bounded, release := context.WithTimeout(ctx, sweepInterval)
			n, err := s.Sweep(bounded, sweepLimit)
			release()
			if err != nil && ctx.Err() == nil {
				slog.Warn("toolgen: expired records were not cleared", "error", err)
			} else if n == sweepLimit {
				pause = sweepPause
			}
			select {
			case <-ctx.Done():
			case <-time.After(pause):
			}
		}
	}()
	return func() {
		cancel()
		<-done
	}
}

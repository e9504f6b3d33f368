// Package sqlite is a store in one SQLite file, for the processes of one machine.
// It needs no cgo.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

// A Store is a [store.Store] in a SQLite file. Its clock is the machine's.
type Store struct {
	db           *sql.DB
	format       int
	leases       *leases // nil in the store of leases itself
	stopSweeping func()

	// SQLite has one writer at a time, so the writers of this process queue for a
	// turn, which guards these.
	turn         chan struct{}
	writer       *session
	transactions *session // for atomic tools; opened on first use
	logIsStale   bool     // it still holds rows that have been swept

	reading sync.Mutex
	reader  *session // for while a writer has the turn
}

// Close closes the file. Shut the registry down first, so that running writes
// are recorded.
func (s *Store) Close() error {
	if s.stopSweeping != nil {
		s.stopSweeping()
	}
	s.turn <- struct{}{}
	defer s.endTurn()
	s.reading.Lock()
	defer s.reading.Unlock()
	s.writer.close()
	s.reader.close()
	s.transactions.close()
	return errors.Join(s.leases.close(), s.db.Close())
}

func (s *Store) awaitTurn(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case s.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("waiting for SQLite's one writer: %w", ctx.Err())
	}
}

func (s *Store) endTurn() { <-s.turn }

// view reads as of one instant, and waits for no writer. It takes the writer's
// connection if that is free, since only its cache outlives a commit.
func (s *Store) view(ctx context.Context, read func(*session) ([]store.Row, error)) (rows []store.Row, now time.Time, err error) {
	if err := ctx.Err(); err != nil {
		return nil, now, err
	}
	on := s.writer
	select {
	case s.turn <- struct{}{}:
		defer s.endTurn()
	default:
		s.reading.Lock()
		defer s.reading.Unlock()
		on = s.reader
	}
	err = on.transact(`BEGIN`, func() (err error) {
		now = clock()
		rows, err = read(on)
		return err
	})
	return rows, now, err
}

// Read implements [store.Store].
func (s *Store) Read(ctx context.Context, keys, aliases []store.Key) ([]store.Row, time.Time, error) {
	if len(keys) > 0 && s.leases.holds(keys[0]) {
		return s.leases.read(ctx, keys)
	}
	return s.view(ctx, func(on *session) ([]store.Row, error) { return on.read(keys, aliases) })
}

// List implements [store.Store].
func (s *Store) List(ctx context.Context, shelf store.Shelf, after store.Key, limit int) ([]store.Row, time.Time, error) {
	return s.view(ctx, func(on *session) ([]store.Row, error) {
		return on.appendRows(nil, byShelf, int64(shelf), after[:], limit)
	})
}

// Write implements [store.Store]. It heeds ctx only until its turn comes. The one
// long wait after that, for another process's lock, is bounded by the busy timeout.
func (s *Store) Write(ctx context.Context, change store.Change) (now time.Time, err error) {
	if s.leases.holds(firstKey(change)) {
		return s.leases.write(ctx, change)
	}
	if err := s.awaitTurn(ctx); err != nil {
		return now, err
	}
	defer s.endTurn()
	err = s.writer.transact(`BEGIN IMMEDIATE`, func() error {
		now = clock()
		return s.writer.apply(change, now)
	})
	return now, err
}

// Sweep implements [store.Store]. A store from [Open] calls it by itself.
func (s *Store) Sweep(ctx context.Context, limit int) (int, error) {
	if err := s.awaitTurn(ctx); err != nil {
		return 0, err
	}
	defer s.endTurn()
	// It looks first, since even an idle write locks out a program that is making its own tables.
	var swept int64
	found, err := s.writer.appendRows(nil, firstExpired, clock().UnixMicro(), 1)
	if len(found) > 0 {
		swept, err = s.writer.exec(sweepRows, clock().UnixMicro(), limit)
	}
	s.logIsStale = s.logIsStale || swept > 0
	if err == nil && s.logIsStale {
		err = s.emptyLog()
	}
	return int(swept), errors.Join(err, s.sizeLog())
}

// emptyLog rids the write-ahead log of the earlier versions of pages. It holds
// writers up while it waits for readers, so it gives up soon, until the next sweep.
func (s *Store) emptyLog() error {
	const patience = 200 * time.Millisecond
	var pages, copied int
	return errors.Join(
		s.writer.setBusyTimeout(patience),
		s.writer.once(`PRAGMA wal_checkpoint(TRUNCATE)`, &s.logIsStale, &pages, &copied),
		s.writer.setBusyTimeout(busyTimeout),
	)
}

// sizeLog lets the write-ahead log grow with the file. Keys are random, so only a log
// as long as their indexes has several changes to a page that one copy can carry.
func (s *Store) sizeLog() error {
	const (
		shortest, longest = 1000, 16_000 // pages; the first is SQLite's default
		indexShare        = 8            // the indexes take about one page of so many
	)
	var pages int
	if err := s.writer.once(`PRAGMA page_count`, &pages); err != nil {
		return err
	}
	return s.writer.once(fmt.Sprint(`PRAGMA wal_autocheckpoint = `, min(max(pages/indexShare, shortest), longest)))
}

func (s *session) setBusyTimeout(d time.Duration) error {
	return s.once(fmt.Sprint(`PRAGMA busy_timeout = `, d.Milliseconds()))
}

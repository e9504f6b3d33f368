package storetest

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

func key(n byte) store.Key { return store.Key{0, n, 0xff} }

// row has no alias if alias is zero.
func row(k, alias byte, version int64) store.Row {
	r := store.Row{Key: key(k), Version: version, Data: []byte{k, 0, 0xff, byte(version)}}
	if alias != 0 {
		r.Alias = key(alias)
	}
	return r
}

func inserting(rows ...store.Row) store.Change { return store.Change{Insert: rows} }

func write(t *testing.T, s store.Store, change store.Change) time.Time {
	t.Helper()
	now, err := s.Write(t.Context(), change)
	require.NoError(t, err)
	return now
}

// bare leaves what a store must give back as it was written, in the order of keys.
func bare(rows []store.Row) (out []store.Row) {
	for _, r := range rows {
		out = append(out, store.Row{Key: r.Key, Alias: r.Alias, Version: r.Version, Data: r.Data})
	}
	slices.SortFunc(out, func(a, b store.Row) int { return bytes.Compare(a.Key[:], b.Key[:]) })
	return out
}

// requireRows checks that of the keys 1 to 9 the store holds just want.
func requireRows(t *testing.T, s store.Store, want ...store.Row) {
	t.Helper()
	var keys []store.Key
	for n := range byte(9) {
		keys = append(keys, key(n+1))
	}
	rows, _, err := s.Read(t.Context(), keys, nil)
	require.NoError(t, err)
	require.Equal(t, bare(want), bare(rows))
}

var contract = map[string]func(*testing.T, func() store.Store){
	"rows come back byte for byte, on any connection": func(t *testing.T, connect func() store.Store) {
		large, extreme := row(2, 0, math.MinInt64), row(3, 0, math.MaxInt64)
		large.Data = bytes.Repeat([]byte("\x00\xff'\\é"), 200_000)
		s := connect()
		write(t, s, inserting(row(1, 1, 1)))
		write(t, s, inserting(large, extreme))
		requireRows(t, connect(), row(1, 1, 1), large, extreme)
	},

	"keys and aliases are apart": func(t *testing.T, connect func() store.Store) {
		s := connect()
		write(t, s, inserting(row(1, 2, 1), row(2, 3, 1), row(4, 0, 1)))
		rows, _, err := s.Read(t.Context(), []store.Key{key(3)}, []store.Key{key(2), key(4)})
		require.NoError(t, err)
		assert.Equal(t, bare([]store.Row{row(1, 2, 1)}), bare(rows))
	},

	"one clock stamps rows and answers reads": func(t *testing.T, connect func() store.Store) {
		s := connect()
		_, before, err := s.Read(t.Context(), nil, nil)
		require.NoError(t, err)
		require.False(t, before.IsZero(), "a read that finds nothing tells the time too")
		for _, change := range []store.Change{
			inserting(row(1, 0, 1)),
			{Update: []store.Update{{Row: row(1, 0, 2), From: 1}}},
			{Update: []store.Update{{Row: row(1, 0, 3), From: 2}}, Insert: []store.Row{row(2, 0, 1)}},
		} {
			time.Sleep(20 * time.Millisecond)
			written := write(t, s, change)
			rows, after, err := s.Read(t.Context(), []store.Key{key(1), key(2)}, nil)
			require.NoError(t, err)
			require.Len(t, rows, change.Len())
			for _, r := range rows {
				assert.True(t, r.Written.Equal(written), "Written is %v, but Write returned %v", r.Written, written)
			}
			assert.True(t, written.After(before) && !after.Before(written), "%v, %v, %v", before, written, after)
			before = after
		}
	},

	"a conflict changes nothing": func(t *testing.T, connect func() store.Store) {
		s := connect()
		held := []store.Row{row(1, 1, 1), row(2, 0, 1), row(3, 0, 1)}
		write(t, s, inserting(held...))
		for name, change := range map[string]store.Change{
			"taken key":         inserting(row(1, 0, 2)),
			"taken alias":       inserting(row(4, 1, 2)),
			"one alias twice":   inserting(row(4, 4, 2), row(5, 4, 2)),
			"stale update":      {Update: []store.Update{{Row: row(1, 1, 2), From: 7}}},
			"update of nothing": {Update: []store.Update{{Row: row(4, 0, 2), From: 1}}},
			"stale delete":      {Delete: []store.Ref{{Key: key(1), Version: 7}}},
			"delete of nothing": {Delete: []store.Ref{{Key: key(4), Version: 1}}},
		} {
			_, err := s.Write(t.Context(), change)
			require.ErrorIs(t, err, store.ErrConflict, name)

			change.Delete = append([]store.Ref{{Key: key(2), Version: 1}}, change.Delete...)
			change.Update = append([]store.Update{{Row: row(3, 0, 2), From: 1}}, change.Update...)
			change.Insert = append([]store.Row{row(9, 9, 1)}, change.Insert...)
			_, err = s.Write(t.Context(), change)
			require.ErrorIs(t, err, store.ErrConflict, name+", among sound edits")
			requireRows(t, s, held...)
		}
	},

	"one change deletes, updates and moves aliases": func(t *testing.T, connect func() store.Store) {
		s := connect()
		write(t, s, inserting(row(1, 1, 1), row(2, 2, 1), row(3, 3, 1), row(4, 4, 1)))
		write(t, s, store.Change{
			Delete: []store.Ref{{Key: key(1), Version: 1}, {Key: key(2), Version: 1}, {Key: key(4), Version: 1}},
			Update: []store.Update{{Row: row(3, 3, 2), From: 1}},
			Insert: []store.Row{row(1, 2, 2), row(2, 1, 2), row(5, 4, 1)},
		})
		requireRows(t, s, row(1, 2, 2), row(2, 1, 2), row(3, 3, 2), row(5, 4, 1))
	},

	"of racing writers one wins": func(t *testing.T, connect func() store.Store) {
		stores := []store.Store{connect(), connect(), connect(), connect()}
		write(t, stores[0], inserting(row(1, 0, 1), row(2, 0, 1), row(3, 0, 1)))
		for name, change := range map[string]func(n byte) store.Change{
			"key":   func(n byte) store.Change { return inserting(row(4, 0, int64(n))) },
			"alias": func(n byte) store.Change { return inserting(row(n, 5, 1)) },
			"update": func(n byte) store.Change {
				return store.Change{Update: []store.Update{{Row: row(1, 0, int64(n)), From: 1}}}
			},
			"update and insert": func(n byte) store.Change {
				return store.Change{Update: []store.Update{{Row: row(2, 0, int64(n)), From: 1}}, Insert: []store.Row{row(n+50, 0, 1)}}
			},
			"delete and insert": func(n byte) store.Change {
				return store.Change{Delete: []store.Ref{{Key: key(3), Version: 1}}, Insert: []store.Row{row(3, 0, int64(n))}}
			},
		} {
			var wins atomic.Int64
			var racers sync.WaitGroup
			for n := range byte(12) {
				racers.Go(func() {
					if _, err := stores[n%4].Write(t.Context(), change(n+10)); !errors.Is(err, store.ErrConflict) {
						assert.NoError(t, err, name)
						wins.Add(1)
					}
				})
			}
			racers.Wait()
			assert.EqualValues(t, 1, wins.Load(), name)
		}
	},

	"a shelf is listed in pages": func(t *testing.T, connect func() store.Store) {
		s := connect()
		on := func(shelf store.Shelf, r store.Row) store.Row {
			r.Shelf = shelf
			return r
		}
		write(t, s, inserting(on(1, row(200, 0, 1)), on(1, row(1, 1, 1)), on(1, row(2, 0, 1)), on(2, row(3, 0, 1)), row(4, 0, 1), row(5, 0, 1)))
		write(t, s, store.Change{Update: []store.Update{{Row: row(2, 0, 2), From: 1}, {Row: on(1, row(4, 0, 2)), From: 1}}})
		var after store.Key
		for _, want := range [][]store.Row{{row(1, 1, 1), row(4, 0, 2)}, {row(200, 0, 1)}, nil} {
			rows, now, err := s.List(t.Context(), 1, after, 2)
			require.NoError(t, err)
			require.Equal(t, bare(want), bare(rows))
			assert.False(t, now.IsZero())
			for i, r := range rows {
				assert.Equal(t, want[i].Key, r.Key, "the order")
				after = r.Key
			}
		}
	},

	"a sweep is bounded, and takes only expired rows": func(t *testing.T, connect func() store.Store) {
		s := connect()
		kept := func(d time.Duration, r store.Row) store.Row {
			r.Keep = d
			return r
		}
		const soon = 200 * time.Millisecond
		write(t, s, inserting(row(1, 0, 1), kept(time.Hour, row(2, 0, 1)), kept(time.Hour, row(3, 0, 1)), row(4, 4, 1)))
		write(t, s, store.Change{
			Update: []store.Update{{Row: row(3, 0, 2), From: 1}, {Row: kept(soon, row(4, 4, 2)), From: 1}},
			Insert: []store.Row{kept(soon, row(5, 0, 1)), kept(soon, row(6, 0, 1)), kept(soon, row(7, 0, 1))},
		})
		time.Sleep(soon + 20*time.Millisecond)
		for range 2 {
			n, err := s.Sweep(t.Context(), 3)
			require.NoError(t, err)
			assert.LessOrEqual(t, n, 3)
		}
		write(t, s, inserting(row(8, 4, 1))) // the alias went with its row
		requireRows(t, s, row(1, 0, 1), row(2, 0, 1), row(3, 0, 2), row(8, 4, 1))
	},
}

package journal

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

var errDamaged = errors.New("a stored record is damaged")

// A view is the rows that a batch of steps works on, with the steps' own edits
// laid over them. Steps never wait for the store. A row that is not in the view
// reads as absent and is noted, and the batch then runs again with it loaded.
//
// Entries in a view are never modified: a step puts a changed copy.
type view struct {
	journal *Journal
	now     time.Time            // zero if nothing was read
	rows    map[store.Key]*entry // as loaded; nil for a row known to be absent
	edits   map[store.Key]*entry
	holders map[store.Key]store.Key // by alias, the row that took it last; zero if it is known to be free

	missedKeys, missedAliases []store.Key
	news                      []store.Key // for OnWaiting, once they are stored
}

// A reader is a store, or a transaction of one.
type reader interface {
	Read(ctx context.Context, keys, aliases []store.Key) ([]store.Row, time.Time, error)
}

// evaluate calls run on ever fuller views until it is content with one. Each
// round reads all of its rows anew, so they are of one instant.
func (j *Journal) evaluate(ctx context.Context, from reader, known []*entry, run func(*view) (complete bool)) (_ *view, err error) {
	defer catchStorePanic(&err)
	var keys, aliases []store.Key
	for ctx.Err() == nil {
		v := &view{journal: j, rows: map[store.Key]*entry{}, edits: map[store.Key]*entry{}, holders: map[store.Key]store.Key{}}
		for _, e := range known {
			v.add(e)
		}
		if len(keys)+len(aliases) > 0 {
			if err := v.load(ctx, from, keys, aliases); err != nil {
				return nil, err
			}
		}
		if run(v) {
			return v, nil
		}
		keys, aliases = append(keys, v.missedKeys...), append(aliases, v.missedAliases...)
	}
	return nil, ctx.Err()
}

// inspect evaluates a step that has nothing to guess from.
func (j *Journal) inspect(ctx context.Context, from reader, run func(*view)) (*view, error) {
	return j.evaluate(ctx, from, nil, func(v *view) bool {
		run(v)
		return v.misses() == 0
	})
}

// look reads for a caller that has no context, or one that may have ended.
func (j *Journal) look(run func(*view)) (*view, error) {
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	return j.inspect(ctx, j.store, run)
}

func (v *view) misses() int { return len(v.missedKeys) + len(v.missedAliases) }

func (v *view) add(e *entry) {
	v.rows[e.key] = e
	if !e.alias.IsZero() {
		v.holders[e.alias] = e.key
	}
}

// load reads rows over whatever the view has assumed of them.
func (v *view) load(ctx context.Context, from reader, keys, aliases []store.Key) error {
	rows, now, err := from.Read(ctx, keys, aliases)
	if err != nil {
		return err
	}
	v.now = now
	for _, key := range keys {
		v.rows[key] = nil
	}
	for _, alias := range aliases {
		v.holders[alias] = store.Key{}
	}
	entries, err := v.journal.decodeAll(ctx, from, rows)
	for _, e := range entries {
		v.add(e)
	}
	return err
}

// current returns the row with a key, expired or not.
func (v *view) current(key store.Key) *entry {
	if e, ok := v.edits[key]; ok {
		if e.removed {
			return nil
		}
		return e
	}
	e, ok := v.rows[key]
	if !ok {
		v.missedKeys = append(v.missedKeys, key)
	}
	return e
}

// holder returns the row with an alias, expired or not.
func (v *view) holder(alias store.Key) *entry {
	if alias.IsZero() {
		return nil
	}
	key, ok := v.holders[alias]
	if !ok {
		v.missedAliases = append(v.missedAliases, alias)
	}
	if key.IsZero() {
		return nil
	}
	if e := v.current(key); e != nil && e.alias == alias {
		return e
	}
	return nil
}

// get and find take an expired row for absent, so that no answer depends on
// when the store last swept.
func (v *view) get(key store.Key) *entry    { return v.unexpired(v.current(key)) }
func (v *view) find(alias store.Key) *entry { return v.unexpired(v.holder(alias)) }

func (v *view) unexpired(e *entry) *entry {
	if e == nil || e.expired(v.now) {
		return nil
	}
	return e
}

// put stores e as changed just now.
func (v *view) put(e entry) *entry {
	e.Changed = time.Time{}
	return v.move(e)
}

// move stores e with its lease and retention left running, and takes its alias
// from any other row that has it.
func (v *view) move(e entry) *entry {
	if other := v.holder(e.alias); other != nil && other.key != e.key {
		displaced := *other
		displaced.alias = store.Key{}
		v.move(displaced)
	}
	e.version = 0
	v.file(&e)
	v.edits[e.key] = &e
	if !e.alias.IsZero() {
		v.holders[e.alias] = e.key
	}
	return &e
}

// replace puts e over whatever row has its key.
func (v *view) replace(e entry) *entry {
	v.current(e.key)
	return v.put(e)
}

func (v *view) remove(key store.Key) {
	if v.current(key) != nil {
		v.edits[key] = &entry{key: key, removed: true}
	}
}

// commit has write store the edits, provided that the rows they replace are as
// loaded.
func (v *view) commit(write func(store.Change) (time.Time, error)) error {
	if len(v.edits) == 0 {
		return nil
	}
	// Processes that take their locks in one order do not deadlock.
	edits := slices.SortedFunc(maps.Values(v.edits), func(a, b *entry) int {
		return cmp.Or(compareKeys(a.alias, b.alias), compareKeys(a.key, b.key))
	})
	var change store.Change
	versions := make([]int64, len(edits))
	for i, e := range edits {
		versions[i] = newVersion()
		if err := v.stage(&change, e, versions[i]); err != nil {
			return err
		}
	}
	written, err := write(change)
	if err != nil {
		return err
	}
	for i, e := range edits {
		e.stored(versions[i], written)
	}
	for _, key := range v.news {
		if e := v.edits[key]; e.listed() {
			v.journal.announce(e, v.now)
		}
	}
	return nil
}

func (v *view) stage(change *store.Change, e *entry, version int64) error {
	old := v.rows[e.key]
	if old != nil && (e.removed || old.alias != e.alias) {
		change.Delete = append(change.Delete, store.Ref{Key: e.key, Version: old.version})
		old = nil
	}
	if e.removed {
		return nil
	}
	row, err := e.row(v.journal.ring(), v.now)
	row.Version = version
	if old == nil {
		change.Insert = append(change.Insert, row)
	} else {
		change.Update = append(change.Update, store.Update{Row: row, From: old.version})
	}
	return err
}

func compareKeys(a, b store.Key) int { return bytes.Compare(a[:], b[:]) }

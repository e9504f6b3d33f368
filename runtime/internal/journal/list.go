package journal

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

const (
	defaultPage = 50
	listPage    = 500 // the most rows that are listed, or filed, at once
)

// A Query asks for one page of what waits, or of past decisions.
type Query struct {
	Tenant, Tool string
	State        store.State
	Decided      bool
	After        string
	Limit        int
}

func (q *Query) states() ([]store.State, error) {
	states := []store.State{store.Pending, store.Unknown}
	if q.Decided {
		states = []store.State{store.Approved, store.Denied, store.Succeeded, store.Released, store.Revealed}
	}
	switch {
	case q.State == "":
		return states, nil
	case slices.Contains(states, q.State):
		return []store.State{q.State}, nil
	default:
		return nil, fmt.Errorf("the state to list is one of %v, not %q", states, q.State)
	}
}

// List returns a page of records, and the After of the next page if there is one.
func (j *Journal) List(ctx context.Context, q Query) (records []store.Record, next string, err error) {
	page, next, err := j.list(ctx, q)
	for _, d := range page {
		records = append(records, d.Record)
	}
	return records, next, err
}

// All returns every page of a query.
func (j *Journal) All(ctx context.Context, q Query) (all []Doubt, err error) {
	q.Limit = listPage
	for {
		page, next, err := j.list(ctx, q)
		all, q.After = append(all, page...), next
		if err != nil || next == "" {
			return all, err
		}
	}
}

func (j *Journal) list(ctx context.Context, q Query) (page []Doubt, next string, err error) {
	states, err := q.states()
	if err != nil {
		return nil, "", err
	}
	after, err := hex.DecodeString(q.After)
	if err != nil || len(after) != 0 && len(after) != placeBytes || q.Limit < 0 {
		return nil, "", fmt.Errorf("no page starts after %q with a limit of %d", q.After, q.Limit)
	}
	if _, err := j.fileOpen(ctx); err != nil {
		return nil, "", err
	}
	limit := min(cmp.Or(q.Limit, defaultPage), listPage)
	var pointers []*entry
	for _, state := range states {
		for _, from := range (filter{q.Decided, state, q.Tenant, q.Tool}).keys(j.ring(), after) {
			found, err := j.pointers(ctx, from, limit+1)
			if err != nil {
				return nil, "", err
			}
			pointers = append(pointers, found...)
		}
	}
	slices.SortFunc(pointers, func(a, b *entry) int { return bytes.Compare(a.Place, b.Place) })
	if len(pointers) > limit {
		pointers, next = pointers[:limit], hex.EncodeToString(pointers[limit-1].Place)
	}
	page, err = j.follow(ctx, pointers, &q)
	return page, next, err
}

// scan has visit see a shelf from after a key, a page at a time, for as long as it asks for more.
func (j *Journal) scan(ctx context.Context, shelf store.Shelf, after store.Key, page int, visit func([]store.Row, time.Time) (more bool, err error)) error {
	for {
		rows, now, err := j.store.List(ctx, shelf, after, page)
		if err != nil || len(rows) == 0 {
			return err
		}
		after = rows[len(rows)-1].Key
		if more, err := visit(rows, now); err != nil || !more || len(rows) < page {
			return err
		}
	}
}

// pointers returns the first unexpired ones after from, of the same filter.
func (j *Journal) pointers(ctx context.Context, from store.Key, limit int) (pointers []*entry, err error) {
	err = j.scan(ctx, indexShelf, from, limit, func(rows []store.Row, now time.Time) (bool, error) {
		rows = slices.DeleteFunc(rows, func(row store.Row) bool { return !bytes.HasPrefix(row.Key[:], from[:filterBytes]) })
		found, err := j.decodeAll(ctx, j.store, rows)
		pointers = append(pointers, slices.DeleteFunc(found, func(e *entry) bool { return e.expired(now) })...)
		return len(rows) == limit && len(pointers) < limit, err
	})
	return pointers, err
}

// follow reads what pointers lead to, and leaves out what has moved on since.
func (j *Journal) follow(ctx context.Context, pointers []*entry, q *Query) (page []Doubt, err error) {
	_, err = j.inspect(ctx, j.store, func(v *view) {
		page = nil
		for _, pointer := range pointers {
			e := v.get(*pointer.Target)
			if e != nil && bytes.Equal(e.Place, pointer.Place) && cmp.Or(q.Tenant, e.Tenant) == e.Tenant && cmp.Or(q.Tool, e.Tool) == e.Tool {
				page = append(page, doubt(e, v.now))
			}
		}
	})
	return page, err
}

// fileOpen puts into the index what got there by no write of this format: the
// operations of dead processes, and the records of format 1. It returns the
// operations that are running, whose number is that of the calls under way.
func (j *Journal) fileOpen(ctx context.Context) (running []*entry, err error) {
	if err := j.CheckKey(); err != nil {
		return nil, err
	}
	visit := func(rows []store.Row, now time.Time) (bool, error) {
		found, err := j.fileRows(ctx, rows, now)
		running = append(running, found...)
		return true, err
	}
	if err := j.scan(ctx, openShelf, store.Key{}, listPage, visit); err != nil {
		return nil, err
	}
	err = j.scan(ctx, oldDecisionShelf, store.Key{}, listPage, visit)
	return running, err
}

func (j *Journal) fileRows(ctx context.Context, rows []store.Row, now time.Time) (running []*entry, err error) {
	entries, err := j.decodeAll(ctx, j.store, rows)
	var due []store.Key
	for _, e := range entries {
		if j.needsFiling(e, now) {
			due = append(due, e.key)
		} else if e.State == store.Running {
			running = append(running, e)
		}
	}
	if err != nil || len(due) == 0 {
		return running, err
	}
	return running, j.do(&step{run: func(v *view) {
		for _, key := range due {
			if e := v.get(key); e != nil && j.needsFiling(e, v.now) {
				v.move(*v.noteLapse(e))
			}
		}
	}})
}

func (j *Journal) needsFiling(e *entry, now time.Time) bool {
	if e.State == store.Running {
		return e.lapsed(now)
	}
	return e.listed() && !e.expired(now) && (e.Place == nil || j.owesNotice(e, now))
}

// Lookup returns the request with an id, or the operation if it is unsettled, or
// else the last decision on either. The error is [store.ErrNotFound] if there is none.
func (j *Journal) Lookup(ctx context.Context, id string) (found Doubt, err error) {
	running, err := j.fileOpen(ctx)
	if err != nil {
		return Doubt{}, err
	}
	_, err = j.inspect(ctx, j.store, func(v *view) {
		e := v.byID(id)
		if i := slices.IndexFunc(running, func(e *entry) bool { return e.ID == id }); i >= 0 {
			e = running[i]
		}
		found = Doubt{}
		if e != nil {
			found = doubt(e, v.now)
		}
	})
	if err == nil && found.entry == nil {
		err = fmt.Errorf("%s: %w", id, store.ErrNotFound)
	}
	return found, err
}

func (v *view) byID(id string) *entry {
	var operation *entry
	if pointer := v.get(operationPointerKey(id)); pointer != nil {
		if e := v.get(*pointer.Target); e != nil && e.ID == id {
			operation = e
		}
	}
	return cmp.Or(v.find(approvalAlias(id)), operation, v.find(decisionAlias(id)))
}

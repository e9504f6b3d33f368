package journal

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

// A store lists rows only by key. So whatever operators list has pointers on the
// index shelf, one for each filter that it meets. A pointer's key is a hash of the
// filter and then the entry's place, which is a time and a few random bytes.
const (
	filterBytes = 5
	timeBytes   = 7 // of microseconds
	placeBytes  = len(store.Key{}) - filterBytes
)

// A filter chooses among what is listed. An empty tenant or tool is any.
type filter struct {
	decided      bool
	state        store.State
	tenant, tool string
}

// keys returns the pointer to a place under each name that the filter may have,
// the one to write first. Only a tenant's name could give anything away.
func (f filter) keys(ring *keyring, place []byte) []store.Key {
	list := "waiting"
	if f.decided {
		list = "decided"
	}
	if f.tenant == "" {
		ring = nil
	}
	keys := ring.names(hash(list, string(f.state), f.tenant, f.tool))
	for i := range keys {
		clear(keys[i][filterBytes:])
		copy(keys[i][filterBytes:], place)
	}
	return keys
}

func (e *entry) filters() []filter {
	return []filter{
		{e.Logged, e.State, "", ""}, {e.Logged, e.State, e.Tenant, ""},
		{e.Logged, e.State, "", e.Tool}, {e.Logged, e.State, e.Tenant, e.Tool},
	}
}

// listed reports whether e belongs in the index.
func (e *entry) listed() bool {
	return e.Logged || e.State == store.Pending || e.State == store.Unknown
}

// newPlace puts what waits oldest first, and decisions newest first.
func (e *entry) newPlace(now time.Time) []byte {
	order := uint64(cmp.Or(e.Started, now).UnixMicro())
	if e.Logged {
		order = ^uint64(e.Decision.At.UnixMicro())
	}
	place := make([]byte, placeBytes)
	copy(place, binary.BigEndian.AppendUint64(nil, order)[8-timeBytes:])
	_, _ = rand.Read(place[timeBytes:]) // it never fails
	return place
}

func operationPointerKey(id string) store.Key { return hash("operation id", id) }

// file brings the index in line with e, which is about to replace its row.
func (v *view) file(e *entry) {
	if e.State == "" {
		return
	}
	if !e.listed() {
		e.Place = nil
	}
	old := cmp.Or(v.edits[e.key], v.rows[e.key])
	if old != nil && old.Place != nil && !bytes.Equal(old.Place, e.Place) {
		v.unfile(old)
	}
	if v.journal.owesNotice(e, v.now) {
		e.Untold, e.Telling = true, v.now
		v.news = append(v.news, e.key)
	}
	if e.listed() && e.Place == nil {
		v.addPointers(e)
	}
}

func (v *view) addPointers(e *entry) {
	e.Place = e.newPlace(v.now)
	pointer := entry{Target: &e.key, Place: e.Place, Changed: e.Changed}
	if e.expires() {
		pointer.Retention = e.Retention
	}
	for _, f := range e.filters() {
		pointer.key = f.keys(v.journal.ring(), e.Place)[0]
		v.move(pointer)
	}
	if e.unsettled() {
		v.replace(entry{key: operationPointerKey(e.ID), Target: &e.key})
	}
}

func (v *view) unfile(e *entry) {
	for _, f := range e.filters() {
		for _, key := range f.keys(v.journal.ring(), e.Place) {
			v.remove(key)
		}
	}
	if pointer := v.get(operationPointerKey(e.ID)); pointer != nil && *pointer.Target == e.key {
		v.remove(pointer.key)
	}
}

// noteLapse returns e, after filing it as unknown if its lease has lapsed.
func (v *view) noteLapse(e *entry) *entry {
	if e.State != store.Running || !e.lapsed(v.now) {
		return e
	}
	unknown := *e
	unknown.State = store.Unknown
	return v.move(unknown)
}

package journal

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	mathrand "math/rand/v2"
	"time"
	"unicode/utf8"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

const (
	openShelf        store.Shelf = 1 // running operations, and what waits but is not filed or announced yet
	oldDecisionShelf store.Shelf = 2 // decisions of format 1 that are not filed yet
	indexShelf       store.Shelf = 3
)

// An entry is a row, decoded. An operation's key comes from its idempotency key,
// and its alias is its scope for as long as it is the latest there. A request's
// key comes from the call's arguments, and its alias from its id. The other rows,
// which have no State, are pointers, pulses, tallies and the keyring.
type entry struct {
	store.Record
	fingerprint
	Retention time.Duration `json:"keep"`             // counts from Changed, once it is settled; zero is for ever
	Changed   time.Time     `json:"changed,omitzero"` // if earlier than the row's Written
	Real      *unmasked     `json:"real,omitempty"`   // only ever in a sealed row

	// Of an operation.
	Backend   string        `json:"backend,omitempty"`   // as in its Intent
	Token     string        `json:"token,omitempty"`     // the attempt that may change the entry
	Lease     time.Duration `json:"lease,omitempty"`     // counts from when it was last heard of
	Returned  bool          `json:"ended,omitempty"`     // unknown, though its handler is over
	Detached  bool          `json:"detached,omitempty"`  // its caller was told to ask again, and has not had its result
	Fault     string        `json:"fault,omitempty"`     // the error code that a resend gets in place of a result
	Unchecked bool          `json:"unchecked,omitempty"` // its result was not held against the tool's schema
	Repeats   *store.Key    `json:"repeats,omitempty"`   // the success that this one repeats on purpose
	Overlaps  []store.Key   `json:"beside,omitempty"`    // idempotent writes that were running at its claim
	Also      *store.Key    `json:"also,omitempty"`      // a second scope, where a pointer leads to its alias
	IDSince   time.Time     `json:"since,omitzero"`      // when its ID was first used, if before Started
	IDRefused bool          `json:"refused,omitempty"`   // its downstream would repeat its refusal to that ID
	ResendFor time.Duration `json:"resend,omitempty"`    // how long from then its downstream knows that ID

	// Of what operators list.
	Logged  bool      `json:"logged,omitempty"` // a copy of a record as it was decided
	Place   []byte    `json:"place,omitempty"`  // in the index
	Untold  bool      `json:"untold,omitempty"` // a host wants to be told if it comes to wait, and has not been
	Telling time.Time `json:"telling,omitzero"` // when a journal last took that on
	Weight  int       `json:"weight,omitempty"` // of a pending request, in its tenant's tally
	Hour    int64     `json:"hour,omitempty"`   // under which it is tallied

	Target *store.Key    `json:"target,omitempty"` // of a pointer
	Tally  map[int64]int `json:"tally,omitempty"`  // bytes by hour

	key, alias store.Key
	version    int64 // zero until it is stored
	removed    bool
	recalled   bool   // it is its own attempt's memory of the row, so that attempt lives
	body       []byte // a result, a failure's reply, a pulse's progress or the keyring
	pulse      *entry // of an unsettled operation, if it has renewed its lease
}

type unmasked struct {
	Arguments []byte `json:"arguments"`
	Preview   string `json:"preview,omitempty"`
}

func (e *entry) unsettled() bool { return e.State == store.Running || e.State == store.Unknown }

// age is the time since e last changed.
func (e *entry) age(now time.Time) time.Duration {
	if e.Changed.IsZero() || now.IsZero() { // not stored yet, or the clock was not read
		return 0
	}
	return max(now.Sub(e.Changed), 0)
}

// heard returns whichever of e and its pulse changed last.
func (e *entry) heard() *entry {
	if e.pulse != nil && !e.Changed.IsZero() && e.pulse.Changed.After(e.Changed) {
		return e.pulse
	}
	return e
}

func (e *entry) lapsed(now time.Time) bool {
	return e.unsettled() && !e.recalled && e.heard().age(now) >= e.Lease
}

func (e *entry) live(now time.Time) bool { return e.unsettled() && !e.lapsed(now) }
func (e *entry) expires() bool           { return !e.unsettled() && e.Retention > 0 }

func (e *entry) expired(now time.Time) bool { return e.expires() && e.age(now) >= e.Retention }

// repeatKey cannot be guessed, and gives away nothing that fences the entry.
func repeatKey(token string) string { return "repeat_" + digest(10, "repeat", token) }

func (e *entry) record(now time.Time) store.Record {
	r := e.Record
	if e.lapsed(now) {
		r.State = store.Unknown
	}
	if !r.Started.IsZero() {
		r.Age = max(now.Sub(r.Started), 0)
	}
	if e.unsettled() {
		r.Attempt = digest(8, "attempt", e.Token)
	}
	r.Sealed, r.Past = e.Real != nil, e.Logged
	return r
}

// forget drops what only somebody who has to decide on e needs.
func (e *entry) forget() {
	e.Arguments, e.Preview, e.Real, e.Sensitive = nil, "", nil, false
	e.Title, e.Description, e.Effect, e.Untold, e.Telling = "", "", "", false, time.Time{}
}

// stored fills in what only the store knows.
func (e *entry) stored(version int64, written time.Time) {
	e.version = version
	e.Changed, e.Started = cmp.Or(e.Changed, written.UTC()), cmp.Or(e.Started, written.UTC())
}

// hasBody reports whether e's row ends in its body, and not in its arguments.
func (e *entry) hasBody() bool {
	return !e.Logged && (e.State == store.Succeeded || e.State == store.Released || e.State == "")
}

// A head is an entry as it is stored, but for its body or arguments.
type head struct {
	*entry
	Arguments []byte `json:"arguments,omitempty"` // which hides the record's

	// JSON has no string for an id that is not UTF-8.
	RawTenant       []byte `json:"raw_tenant,omitempty"`
	RawConversation []byte `json:"raw_conversation,omitempty"`
}

// row encodes e as a line of JSON and then, byte for byte, its body or arguments.
func (e *entry) row(ring *keyring, now time.Time) (store.Row, error) {
	h := head{entry: e}
	if !utf8.ValidString(e.Tenant) || !utf8.ValidString(e.Conversation) {
		h.RawTenant, h.RawConversation = []byte(e.Tenant), []byte(e.Conversation)
	}
	tail := []byte(e.Arguments)
	if e.hasBody() {
		tail = e.body
	}
	const usualHead = 448
	data := bytes.NewBuffer(make([]byte, 0, usualHead+len(e.Description)+len(tail)))
	if err := json.NewEncoder(data).Encode(h); err != nil {
		return store.Row{}, err
	}
	row := store.Row{Key: e.key, Alias: e.alias, Shelf: e.shelf(), Data: append(data.Bytes(), tail...)}
	if e.key != keyringKey {
		row.Data = ring.seal(e.key, row.Data)
	}
	if e.expires() {
		row.Keep = max(e.Retention-e.age(now), time.Millisecond)
	}
	return row, nil
}

func (e *entry) shelf() store.Shelf {
	switch {
	case e.State == store.Running || e.Untold && e.listed():
		return openShelf
	case e.State == "" && e.Place != nil:
		return indexShelf
	default:
		return 0
	}
}

func decode(ring *keyring, row store.Row) (*entry, error) {
	data, err := ring.open(row.Key, row.Data)
	if err != nil {
		return nil, err
	}
	e := &entry{key: row.Key, alias: row.Alias}
	h := head{entry: e}
	line, tail, _ := bytes.Cut(data, []byte{'\n'})
	if err := json.Unmarshal(line, &h); err != nil {
		return nil, fmt.Errorf("%w: key %x: %w", errDamaged, row.Key, err)
	}
	e.Tenant, e.Conversation = cmp.Or(string(h.RawTenant), e.Tenant), cmp.Or(string(h.RawConversation), e.Conversation)
	tail = append([]byte(nil), tail...)
	if e.hasBody() {
		e.body = tail
	} else {
		e.Arguments = tail
	}
	e.stored(row.Version, row.Written)
	return e, nil
}

// hash gives each part its length, so that no two lists of parts read the same.
func hash(parts ...string) store.Key {
	last := len(parts) - 1
	return hashForm([]byte(parts[last]), parts[:last]...)
}

// hashForm is hash with a last part that is too large to copy.
func hashForm(form []byte, before ...string) store.Key {
	buf := make([]byte, 0, 256)
	for _, part := range before {
		buf = append(binary.AppendUvarint(buf, uint64(len(part))), part...)
	}
	h := sha256.New()
	h.Write(binary.AppendUvarint(buf, uint64(len(form))))
	h.Write(form)
	return store.Key(h.Sum(buf[:0]))
}

// digest returns the first bytes of a hash, as text.
func digest(bytes int, parts ...string) string {
	sum := hash(parts...)
	return hex.EncodeToString(sum[:bytes])
}

func newID(prefix string) string {
	var random [12]byte
	_, _ = rand.Read(random[:]) // it never fails
	return prefix + hex.EncodeToString(random[:])
}

// newVersion is random and not counted, since a key may be swept and used again.
func newVersion() int64 { return mathrand.Int64() | 1 }

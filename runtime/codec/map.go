package codec

import (
	"slices"
	"strconv"

	"github.com/go-faster/jx"
)

// Map is an object with free keys. Its rules come from [Keys], [MinFields] and
// [MaxFields]. A nil map is the empty object.
func Map[T any](values Type[T], rules ...Member) Type[map[string]T] {
	return newMap(new(map[string]T), values, entriesOf[T]{}, rules)
}

// NamedMap is Map for a declared map type.
func NamedMap[M ~map[string]T, T any](values Type[T], rules ...Member) Type[M] {
	return newMap(new(M), values, entriesOf[T]{}, rules)
}

//go:noinline
func newMap(sample any, values *shape, entries entries, rules []Member) *shape {
	whole := func(n *objectNode, _ layout) { n.extra.whole = true }
	return newObject(layoutOf(sample), shapeOf(sample, nil), append([]Member{newExtra(sample, values, entries), whole}, rules...))
}

// Extra opens a struct: members that are not its fields are kept in a map.
func Extra[T any](at *map[string]T, values Type[T]) Member {
	return newExtra(at, values, entriesOf[T]{})
}

//go:noinline
func newExtra(at any, values *shape, entries entries) Member {
	return func(n *objectNode, l layout) {
		n.extra = &extra{slice: *sliceOf(values, entries.resized), entries: entries}
		n.extra.offset = l.offset(at)
	}
}

// Keys constrains the keys of a map, or of the [Extra] that comes before it, to
// a [String] or an [Enum].
//
//go:noinline
func Keys(keys AnyType) Member {
	return func(n *objectNode, _ layout) {
		n.extra.keys, n.extra.privateKeys = unwrap(keys.node).(keyRule), isPrivate(keys.node)
	}
}

type keyRule interface {
	accepts(key string) bool
	wants() string
}

type extra struct {
	slice       // of the values, until they are all read; its offset is the map's
	entries     entries
	keys        keyRule // nil if any key will do
	whole       bool    // the map is the whole object
	privateKeys bool
}

// decode reads one entry. The map is made last, at its full size, since growing
// one costs more than reading it.
func (x *extra) decode(d *decoder, key string, kind jx.Type, values *sliceHeader) {
	if values.len == 0 {
		d.spend(entriesInSmallMap * (entryCost + x.itemSize))
	}
	d.spend(entryCost + x.itemSize)
	if values.len == values.cap && !x.grow(d, values, max(firstCapacity, 2*values.len)) {
		return
	}
	x.checkKey(&d.findings, key)
	d.keys = push(d.keys, d.keep(key))
	x.node.decode(d, kind, x.add(values))
}

// store makes the map from the entries that were read, and counts them.
func (x *extra) store(d *decoder, p pointer, values sliceHeader) int {
	if values.len == 0 && !x.whole { // a whole map that is nil would mean absent or null
		return 0
	}
	outer := len(d.keys) - values.len
	repeated := x.entries.create(x.in(p), d.keys[outer:], values)
	d.dropKeys(outer)
	for _, key := range repeated {
		d.refuseKey(key, givenTwice)
	}
	return values.len - len(repeated)
}

func (d *decoder) dropKeys(from int) {
	clear(d.keys[from:])
	d.keys = d.keys[:from]
}

// maxSortedKeys is how large a map may be and still be written in order, for
// people to read. Sorting a large one would cost more than all the rest.
const maxSortedKeys = 32

// encode writes the entries and counts them.
func (x *extra) encode(e *encoder, p pointer, fields *names) int {
	count := x.entries.count(x.in(p))
	if count == 0 {
		return 0
	}
	w := entryWriter{extra: x, e: e, fields: fields, m: x.in(p), value: x.allocate()}
	if count > maxSortedKeys {
		x.entries.each(w.m, w.value, new(w).write)
		return count
	}
	for _, key := range x.sortedKeys(w.m) {
		x.entries.load(w.m, key, w.value)
		w.write(key)
	}
	return count
}

func (x *extra) sortedKeys(m pointer) []string {
	keys := x.entries.keys(m)
	slices.Sort(keys)
	return keys
}

// An entryWriter writes the entries of the map at m.
type entryWriter struct {
	*extra
	e        *encoder
	fields   *names
	m, value pointer
	mended   map[string]int // how often each key has been given out by distinctKey
}

func (w *entryWriter) write(key string) {
	e := w.e
	if e.stopped {
		return
	}
	mark, start := len(e.notes), len(e.Buf)
	written := e.text(key)
	if written != key && !e.stopped {
		key, e.Buf = w.distinctKey(written), e.Buf[:start]
		e.text(key)
	}
	if w.fields.find(key) >= 0 {
		e.wrongShape(func() string { return "is a field, so it cannot be in Extra" })
	}
	w.checkKey(&e.findings, key)
	e.Buf = append(e.Buf, ':')
	w.node.encode(e, w.value)
	e.comma()
	e.underKey(mark, key)
}

// distinctKey returns a key in which bad UTF-8 has been replaced, with a number
// after it if it would be that of another entry.
func (w *entryWriter) distinctKey(stem string) (key string) {
	if w.mended == nil {
		w.mended = map[string]int{}
	}
	for key = stem; w.mended[key] > 0 || w.entries.load(w.m, key, w.allocate()); key = stem + strconv.Itoa(w.mended[stem]) {
		w.mended[stem] = max(w.mended[stem], 1) + 1
	}
	w.mended[key]++
	return key
}

// forbidden returns the keys that are refused by name, as `role?: _|_` is.
func (x *extra) forbidden() []string {
	if text, ok := x.keys.(*textNode); ok {
		return text.forbidden
	}
	return nil
}

func (x *extra) checkKey(f *findings, key string) bool {
	if x.keys != nil && !x.keys.accepts(key) {
		f.brokenRule(func() string { return "is not an allowed key: a key must be " + x.keys.wants() })
		return false
	}
	return true
}

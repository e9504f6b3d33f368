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

// entries works on a map with values of some type. Each m points to such a map.
type entries interface {
	// create makes the map, and returns the keys that stood more than once.
	create(m pointer, keys []string, values sliceHeader) (repeated []string)
	count(m pointer) int
	resized(values sliceHeader, capacity int) sliceHeader
	// load copies the value of key to v, and reports whether there is one.
	load(m pointer, key string, v pointer) bool
	// each copies each value to v, and calls visit with its key.
	each(m, v pointer, visit func(key string))
}

type entriesOf[T any] struct{}

func (entriesOf[T]) create(m pointer, keys []string, values sliceHeader) (repeated []string) {
	entries := make(map[string]T, len(keys))
	for i, value := range *as[[]T](pointerOf(&values)) {
		entries[keys[i]] = value
		if len(entries)+len(repeated) == i {
			repeated = append(repeated, keys[i])
		}
	}
	*as[map[string]T](m) = entries
	return repeated
}

func (entriesOf[T]) resized(values sliceHeader, capacity int) sliceHeader {
	return resized[T](values, capacity)
}

func (entriesOf[T]) count(m pointer) int { return len(*as[map[string]T](m)) }

func (entriesOf[T]) load(m pointer, key string, v pointer) (ok bool) {
	*as[T](v), ok = (*as[map[string]T](m))[key]
	return ok
}

func (entriesOf[T]) each(m, v pointer, visit func(string)) {
	for key, value := range *as[map[string]T](m) {
		*as[T](v) = value
		visit(key)
	}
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
	m := x.in(p)
	count := x.entries.count(m)
	if count == 0 {
		return 0
	}
	value, mended := x.allocate(), map[string]int{}
	write := func(key string) {
		if e.stopped {
			return
		}
		mark, start := len(e.notes), len(e.Buf)
		written := e.text(key)
		if written != key && !e.stopped {
			key, e.Buf = x.distinctKey(written, m, mended), e.Buf[:start]
			e.text(key)
		}
		if fields.find(key) >= 0 {
			e.wrongShape(func() string { return "is a field, so it cannot be in Extra" })
		}
		x.checkKey(&e.findings, key)
		e.Buf = append(e.Buf, ':')
		x.node.encode(e, value)
		e.comma()
		e.underKey(mark, key)
	}
	if count > maxSortedKeys {
		x.entries.each(m, value, write)
		return count
	}
	for _, key := range x.sortedKeys(m, value) {
		x.entries.load(m, key, value)
		write(key)
	}
	return count
}

func (x *extra) sortedKeys(m, scratch pointer) []string {
	keys := make([]string, 0, x.entries.count(m))
	x.entries.each(m, scratch, func(key string) { keys = append(keys, key) })
	slices.Sort(keys)
	return keys
}

// distinctKey returns a key in which bad UTF-8 has been replaced, with a number
// after it if it would be that of another entry of the map at m.
func (x *extra) distinctKey(stem string, m pointer, mended map[string]int) (key string) {
	for key = stem; mended[key] > 0 || x.entries.load(m, key, x.allocate()); key = stem + strconv.Itoa(mended[stem]) {
		mended[stem] = max(mended[stem], 1) + 1
	}
	mended[key]++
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

package codec

import "github.com/go-faster/jx"

// seek moves to the value of a member of the object that comes next, if it has
// that member. The caller puts the cursor back.
func (d *decoder) seek(name string) bool {
	members, err := d.in.ObjIter()
	d.opened++
	for d.check(err) && members.Next() {
		if view(members.Key()) == name {
			return true
		}
		d.skip()
	}
	return false
}

// revisit calls visit with each key of the object at start, if that is one, and
// where its value is. It leaves the cursor alone.
func (d *decoder) revisit(start cursor, visit func(key string, value cursor)) {
	saved := d.cursor
	d.cursor = start
	if d.in.Next() == jx.Object {
		members, _ := d.in.ObjIter() // it has been read before
		d.opened++
		for d.err == nil && members.Next() {
			visit(view(members.Key()), d.cursor)
			d.skip()
		}
	}
	d.cursor = saved
}

// peek returns the text of the next value without consuming it.
func (d *decoder) peek() []byte {
	ahead := d.in
	raw, err := ahead.Raw()
	d.check(err)
	return raw
}

// skip consumes the next value, however deep it is.
func (d *decoder) skip() {
	limit := d.maxDepth
	d.maxDepth = unlimited
	d.skipValue(d.in.Next())
	d.maxDepth = limit
}

// Nested values that each look ahead would read the innermost text once for every
// level. So skip notes where a list or object ends once it is this costly, counting
// the bytes of its text double for each level that they lie below it.
const costWorthNoting = 1 << 10

func (d *decoder) skipValue(kind jx.Type) (cost int) {
	if !isContainer(kind) {
		return len(d.take(kind))
	}
	number := d.opened
	if end, noted := d.ends[number]; noted {
		d.cursor = end
		return 0
	}
	if kind == jx.Object {
		d.members(func(key string, kind jx.Type) { cost += len(key) + d.skipValue(kind) })
	} else {
		d.items(func(_ int, kind jx.Type) { cost += d.skipValue(kind) })
	}
	cost = 2*cost + 1
	if cost < costWorthNoting {
		return cost
	}
	if d.maxMemory == 0 && len(d.ends)*memoCost > DefaultMaxMemory { // a pass with no limit forgets instead
		clear(d.ends)
	}
	remember(d, &d.ends, number, d.cursor)
	return 0
}

// remember adds to one of a decoder's notebooks, each of which may take as much
// memory as the values.
func remember[K comparable, V any](d *decoder, notebook *map[K]V, key K, value V) {
	if *notebook == nil {
		*notebook = map[K]V{}
	}
	(*notebook)[key] = value
	if len(*notebook)*memoCost > d.maxMemory && d.maxMemory > 0 {
		d.check(errTooLarge)
	}
}

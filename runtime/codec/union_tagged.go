package codec

import "github.com/go-faster/jx"

// decodeTagged reads the tag only once if it comes first, as it mostly does.
func (n *unionNode) decodeTagged(d *decoder, p pointer) {
	start := d.cursor
	members, err := d.in.ObjIter()
	d.enter(err)
	if d.err == nil && members.Next() && view(members.Key()) == n.tag && d.in.Next() == jx.String {
		if i := n.tags.find(d.text()); i >= 0 && n.readAfterTag(d, &members, i, p) {
			return
		}
	}
	d.cursor = start
	d.depth--
	if b := n.findTag(d); b != nil {
		b.node.decode(d, jx.Object, b.in(p))
	}
}

// readAfterTag reads on into the branch that has tag i, if that is a plain closed
// struct whose first field is the tag.
func (n *unionNode) readAfterTag(d *decoder, members *jx.ObjIter, i int, p pointer) bool {
	b := &n.branches[n.tagged[i]]
	holder, ok := b.node.(*pointerNode)
	if !ok {
		return false
	}
	object, ok := holder.node.(*objectNode)
	if !ok || object.extra != nil || object.fields[0].name != n.tag || object.fields[0].host {
		return false
	}
	if _, ok := object.fields[0].node.(*enumNode); !ok {
		return false
	}
	var r reading
	r.met.add(0)
	r.given, r.count = r.met, 1
	target := holder.fill(d, b.in(p))
	*as[string](object.fields[0].in(target)) = n.tags.list[i]
	for r.next = 1; d.err == nil && members.Next(); {
		object.readMember(d, view(members.Key()), target, &r)
	}
	d.leave(members.Err())
	object.finish(d, target, &r)
	return true
}

// findTag looks ahead for the branch that the next object names. If it names
// none, findTag reports that, consumes the object and returns nil.
func (n *unionNode) findTag(d *decoder) *slot {
	start, mark := d.cursor, len(d.notes)
	found := d.seek(n.tag)
	switch kind := d.in.Next(); {
	case !found:
		d.wrongShape(func() string { return "is required: " + n.tags.wants() })
	case kind != jx.String:
		raw := d.take(kind)
		d.wrongShape(func() string { return d.mustBe(n.tags.wants(), describe(kind, raw)) })
	default:
		tag := d.text()
		if i := n.tags.find(tag); i >= 0 {
			d.cursor = start
			return &n.branches[n.tagged[i]]
		}
		d.wrongShape(func() string { return n.tags.refusal(&d.findings, tag) })
	}
	d.underField(mark, n.tag)
	d.cursor, d.fit = start, -1
	d.skip()
	return nil
}

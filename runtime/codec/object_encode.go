package codec

func (n *objectNode) encode(e *encoder, p pointer) {
	if !e.open('{') {
		return
	}
	if e.canonical {
		n.encodeCanonical(e, p)
		e.close('}')
		return
	}
	var seen membersSeen
	omitDefaults := (len(n.rules) > 0 || n.size.max < len(n.fields)) && n.shouldOmitDefaults(e, p)
	for i := range n.fields {
		f := &n.fields[i]
		at := f.in(p)
		if f.presence != required || f.host {
			at = n.valueToWrite(e, i, p, &seen, omitDefaults)
		}
		if at.isNil() {
			continue
		}
		mark, faults := len(e.notes), e.faults
		e.Buf = append(e.Buf, f.label...)
		f.node.encode(e, at)
		e.comma()
		seen.given.add(i)
		seen.count++
		if e.faults > faults {
			seen.faulty.add(i)
			e.under(mark, f.step, f.step)
		}
	}
	if n.extra != nil {
		seen.count += n.extra.encode(e, p, &n.names)
	}
	e.close('}')
	if n.needsCheck(seen.count) && !e.stopped {
		n.check(&e.findings, p, &seen)
	}
}

// valueToWrite returns what to write for field i of the struct at p, or nil.
func (n *objectNode) valueToWrite(e *encoder, i int, p pointer, seen *membersSeen, omitDefaults bool) pointer {
	switch f := &n.fields[i]; {
	case f.host && e.unset == unsetAsAbsent:
		seen.faulty.add(i) // so no rule judges it
	case !f.isSet(p):
	case f.presence == defaulted && f.isUnset(e, p):
		if !omitDefaults && e.unset != unsetAsAbsent {
			seen.unset.add(i)
			return f.newDefault()
		}
	case !omitDefaults || !f.isAtDefault(p, false):
		return f.in(p)
	}
	return pointer{}
}

// shouldOmitDefaults reports whether the rules are better met without the fields
// that are at their default. A Go value does not tell whether those were given.
func (n *objectNode) shouldOmitDefaults(e *encoder, p pointer) bool {
	faults := func(omitDefaults bool) int {
		var seen membersSeen
		for i := range n.fields {
			f := &n.fields[i]
			if f.presence == defaulted && f.isUnset(e, p) {
				seen.unset.add(i)
			}
			if f.isSet(p) && (!omitDefaults || !seen.unset.has(i) && !f.isAtDefault(p, false)) {
				seen.given.add(i)
				seen.count++
			}
		}
		return e.quietly(func() { n.check(&e.findings, p, &seen) }).faults
	}
	with := faults(false)
	return with > 0 && faults(true) < with
}

package defs

import "slices"

// isPrivate reports whether v is personal data as a whole.
func (v *value) isPrivate() bool {
	return v.private || findAttribute(v.allAttributes(), "pii") != nil
}

// isPrivate reports whether n, as far as it has been evaluated, can be personal
// data as a whole.
func (l *loader) isPrivate(n *node) bool {
	seen := map[*node]bool{n: true}
	for pending := []*node{n}; len(pending) > 0; pending = pending[1:] {
		for _, r := range pending[0].results {
			if r == nil {
				continue
			}
			if slices.ContainsFunc(r.alternatives, (*value).isPrivate) {
				return true
			}
			for _, v := range r.alternatives {
				if v.ref != nil && !seen[v.ref] {
					seen[v.ref], pending = true, append(pending, v.ref)
				}
			}
		}
	}
	return false
}

// inheritPrivacy notes that a part is personal data if the whole is, so that
// `#Address.street` is masked wherever #Address would be.
func (l *loader) inheritPrivacy(part, whole termKey) {
	if l.private[whole] {
		l.private[part] = true
	}
}

package redact

// A matcher is an Aho-Corasick automaton: it finds any number of patterns in
// time linear in the patterns and the text. Node 0 is the root.
type matcher struct {
	nodes []node
	first [256]int32 // the root's children
	queue []int32
}

type node struct {
	child, sibling int32
	fallback       int32 // the longest proper suffix that is a node too
	longest        int32 // length of the longest pattern that ends here
	short          uint8 // bit n is set if a pattern of n bytes ends here
	c              byte
}

func (m *matcher) reset() {
	m.nodes = append(m.nodes[:0], node{})
	clear(m.first[:])
}

func (m *matcher) childOf(n int32, c byte) int32 {
	if n == 0 {
		return m.first[c]
	}
	child := m.nodes[n].child
	for child != 0 && m.nodes[child].c != c {
		child = m.nodes[child].sibling
	}
	return child
}

func (m *matcher) insert(pattern []byte) {
	var n int32
	for _, c := range pattern {
		child := m.childOf(n, c)
		if child == 0 {
			child = int32(len(m.nodes))
			m.nodes = append(m.nodes, node{c: c, sibling: m.nodes[n].child})
			m.nodes[n].child = child
			if n == 0 {
				m.first[c] = child
			}
		}
		n = child
	}
	if n != 0 {
		m.nodes[n].longest = int32(len(pattern))
		m.nodes[n].short = 1 << len(pattern)
	}
}

// link sets the fallbacks, after the last insert.
func (m *matcher) link() {
	m.queue = append(m.queue[:0], 0)
	for i := 0; i < len(m.queue); i++ {
		parent := m.queue[i]
		for child := m.nodes[parent].child; child != 0; child = m.nodes[child].sibling {
			if n := &m.nodes[child]; parent != 0 {
				n.fallback = m.step(m.nodes[parent].fallback, n.c)
				n.longest = max(n.longest, m.nodes[n.fallback].longest)
				n.short |= m.nodes[n.fallback].short
			}
			m.queue = append(m.queue, child)
		}
	}
}

func (m *matcher) step(n int32, c byte) int32 {
	for {
		if child := m.childOf(n, c); child != 0 || n == 0 {
			return child
		}
		n = m.nodes[n].fallback
	}
}

// find returns the disjoint stretches that patterns cover in view. A pattern
// shorter than long, which is at most 8, counts only as a whole word.
func (m *matcher) find(view []unit, long int32) []stretch {
	var found []stretch
	var state int32
	for i, u := range view {
		state = m.step(state, u.c)
		n, end := &m.nodes[state], int32(i+1)
		length := n.longest
		if length < long {
			if i+1 < len(view) && !view[i+1].boundary {
				continue
			}
			for length > 0 && (n.short&(1<<length) == 0 || !view[end-length].boundary) {
				length--
			}
		}
		if length == 0 {
			continue
		}
		match := stretch{view[end-length].start, u.end}
		for len(found) > 0 && found[len(found)-1].end >= match.start {
			match.start = min(match.start, found[len(found)-1].start)
			found = found[:len(found)-1]
		}
		found = append(found, match)
	}
	return found
}

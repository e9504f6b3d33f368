package codec

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
)

// newRepeatFinder returns nil if repeats are allowed.
func (r *listRules) newRepeatFinder(f *findings) *repeatFinder {
	if !r.unique {
		return nil
	}
	if f.digests == nil {
		f.digests = map[itemsAt][sha256.Size]byte{}
	}
	return &repeatFinder{findings: f, faults: f.faults, first: map[string]int{}}
}

// A repeatFinder finds repeated items, in linear time.
type repeatFinder struct {
	*findings
	faults int // as of the last item
	first  map[string]int
	form   []byte
}

// add returns how much memory it has taken.
func (s *repeatFinder) add(i int, item Value) (size int) {
	if s.findings.faults == s.faults { // a faulty item may not have been stored
		e := newEncoder(s.form[:0], &Options{})
		e.digests = s.digests
		s.form = e.inForm(item, forRules)
		e.release()
		if first, repeated := s.first[string(s.form)]; repeated && !s.rounded {
			s.brokenRule(func() string { return "must differ from the other items, but repeats item " + strconv.Itoa(first) })
		} else {
			s.first[string(s.form)] = i
			size = len(s.form) + entryCost
		}
	}
	s.faults = s.findings.faults
	return size
}

// An itemsAt tells one list from the others of a pass.
type itemsAt struct {
	list *listNode
	sliceHeader
}

// maxUndigested is the longest form of a nested list that is not worth a digest.
const maxUndigested = 256

// encodeDigested writes a list of unique items inside an item of another. A long
// one stands as a digest, which is kept: each list around it would ask again.
func (n *listNode) encodeDigested(e *encoder, p pointer) {
	key, start := itemsAt{n, *n.restOf(p)}, len(e.Buf)
	digest, known := e.digests[key]
	if !known {
		n.encodeItems(e, p)
		if len(e.Buf)-start <= maxUndigested {
			return
		}
		digest = sha256.Sum256(e.Buf[start:])
		e.digests[key] = digest
	}
	e.Buf = hex.AppendEncode(append(e.Buf[:start], '#'), digest[:])
}

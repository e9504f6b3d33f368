package codec

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-faster/jx"
	fastutf8 "github.com/segmentio/asm/utf8"

	"github.com/toolgen-dev/toolgen/runtime/internal/member"
)

// maxValueDepth stops the encoder on a Go value that contains itself.
const maxValueDepth = 1000

// An encoder holds the state of one Encode.
type encoder struct {
	jx.Writer
	findings
	depth, maxDepth int
	maxEnd          int  // of Buf
	stopped         bool // by either limit
	tooLarge        bool
	unset           unsetPolicy

	canonical bool
	form      Form   // if canonical
	parts     []Span // that are yet to be sorted, outermost first
	unsorted  []byte // see sortParts

	inExclusive bool // a union around this value will be read again
}

// An unsetPolicy says what to write for a defaulted field that is unset.
type unsetPolicy uint8

const (
	unsetAsZero unsetPolicy = iota
	unsetAsDefault
	unsetAsAbsent
)

var encoders = sync.Pool{New: func() any { return new(encoder) }}

func newEncoder(dst []byte, o *Options) *encoder {
	e := encoders.Get().(*encoder)
	e.Buf, e.findPrivate, e.quoteNothing, e.loggable = dst, o.FindPrivate, o.QuoteNothing, true
	e.limit = cmp.Or(o.MaxViolations, DefaultMaxViolations)
	e.maxDepth, e.maxEnd = cmp.Or(o.MaxDepth, maxValueDepth), unlimited
	if o.MaxBytes > 0 {
		e.maxEnd = len(dst) + min(o.MaxBytes, unlimited-len(dst))
	}
	return e
}

func (e *encoder) release() {
	*e = encoder{}
	encoders.Put(e)
}

// document encodes v, and releases e.
func (e *encoder) document(v Value) (data []byte, r Report) {
	v.shape.node.encode(e, v.at)
	switch {
	case len(e.Buf) > e.maxEnd || e.tooLarge:
		r.TooLarge = true
	case e.stopped:
		message := fmt.Sprintf("is nested more than %d levels deep, or contains itself", e.maxDepth)
		r.Violations = []Violation{{Message: message}}
	default:
		e.fill(&r)
	}
	data = e.Buf
	e.release()
	return data, r
}

// hasRoom reports whether to go on and write at least that many bytes.
func (e *encoder) hasRoom(bytes int) bool {
	if len(e.Buf)+bytes > e.maxEnd {
		e.stopped, e.tooLarge = true, true
	}
	return !e.stopped
}

// open starts a list or object, and reports whether to go on with it.
func (e *encoder) open(bracket byte) bool {
	e.stopped = e.stopped || e.depth >= e.maxDepth
	if !e.hasRoom(0) {
		return false
	}
	e.depth++
	e.Buf = append(e.Buf, bracket)
	return true
}

// comma ends an item or member; close takes back the last one.
func (e *encoder) comma() { e.Buf = append(e.Buf, ',') }

func (e *encoder) close(bracket byte) {
	e.depth--
	if last := len(e.Buf) - 1; e.Buf[last] == ',' {
		e.Buf[last] = bracket
	} else {
		e.Buf = append(e.Buf, bracket)
	}
}

// text writes a string, and returns it as written: like encoding/json, it
// replaces bytes that are not UTF-8.
func (e *encoder) text(s string) string {
	if !e.hasRoom(len(s)) {
		return ""
	}
	needsEscapes, isASCII := member.Scan(s)
	if !isASCII && !fastutf8.Valid(viewBytes(s)) {
		s = strings.ToValidUTF8(s, string(utf8.RuneError))
	}
	if needsEscapes {
		e.Str(s)
	} else {
		e.Buf = append(e.Buf, '"')
		e.Buf = append(e.Buf, s...)
		e.Buf = append(e.Buf, '"')
	}
	return s
}

// reread decodes JSON that a Go value gave, and takes over what is wrong with it.
func (e *encoder) reread(data []byte, v Value, shapeOnly bool) (ok bool) {
	d := newDecoder(&Options{Strict: !shapeOnly, MaxDepth: maxValueDepth, QuoteNothing: e.quoteNothing})
	d.shapeOnly, d.loggable, d.inPrivate = shapeOnly, true, e.inPrivate
	report := d.readAll(v, data)
	if report.Malformed != nil {
		e.wrongShape(report.Malformed.Error)
	}
	for _, violation := range report.Violations {
		mark := len(e.notes)
		e.wrongShape(func() string { return violation.Message })
		e.under(mark, violation.Path, violation.SafePath)
	}
	return report.OK()
}

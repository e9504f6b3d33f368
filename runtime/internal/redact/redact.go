// Package redact keeps @pii values out of records. It masks them where they
// stand, and scrubs their echoes from all other JSON and text of the same call.
package redact

import (
	"bytes"
	"cmp"
	"strings"
	"sync"

	"github.com/go-faster/jx"

	"github.com/toolgen-dev/toolgen/runtime/codec"
	"github.com/toolgen-dev/toolgen/runtime/internal/member"
)

const (
	// maxText bounds each free text in a record or the log.
	maxText = 8 << 10

	// What one large call has grown past these is not kept for the next.
	maxKeptFragments = 1 << 10
	maxKeptBytes     = 1 << 16
)

// A Document is valid JSON, with the places of its private values.
type Document struct {
	JSON    []byte
	Private []codec.Span // in order
	Key     codec.Span   // the idempotency key, if it holds one
}

// A Scope is what a Redactor knows of its call from the start.
type Scope struct {
	MaskKey        []byte          // makes masks keyed hashes, unless it is empty
	Public         map[string]bool // member names from a schema, which are never secrets
	IdempotencyKey string
}

// A Redactor serves one record. It is not safe for concurrent use.
type Redactor struct {
	scope   Scope
	secrets values
}

var pool = sync.Pool{New: func() any { return new(Redactor) }}

// New returns a Redactor that knows no secrets yet.
func New(scope Scope) *Redactor {
	r := pool.Get().(*Redactor)
	r.scope, r.secrets.public, r.secrets.inParts = scope, scope.Public, true
	return r
}

// Release ends the use of r.
func (r *Redactor) Release() {
	s := &r.secrets
	if len(s.byLetters.reaches)+len(s.byBytes.reaches) > maxKeptFragments || cap(s.scratch) > maxKeptBytes {
		return
	}
	s.byLetters.reset()
	s.byBytes.reset()
	pool.Put(r)
}

// Learn notes the private values of docs as secrets to scrub.
func (r *Redactor) Learn(docs ...Document) {
	for _, doc := range docs {
		for _, span := range doc.Private {
			r.secrets.learnJSON(doc.JSON[span.Start:span.End])
		}
	}
}

// KeyHash returns what stands for the call's idempotency key. It is empty if the
// call has none, or if a key made of a private value could be guessed from it.
func (r *Redactor) KeyHash() string {
	key := r.scope.IdempotencyKey
	if key == "" || len(r.scope.MaskKey) == 0 && r.secrets.occurIn([]byte(key)) {
		return ""
	}
	return hash(r.scope.MaskKey, key)
}

func (r *Redactor) keyMask() string {
	if digest := r.KeyHash(); digest != "" {
		return "[key:" + digest + "]"
	}
	return plainMask
}

// Masked returns a copy of doc with its private values masked and its key hashed.
// The rest stays as it is, whatever those values are, for whoever must judge it.
func (r *Redactor) Masked(doc Document) []byte {
	const room = 16 // for masks that are longer than their values
	dst, done := make([]byte, 0, len(doc.JSON)+room), 0
	copyTo := func(end int) {
		if key := doc.Key; done <= key.Start && key.Start < key.End && key.End <= end {
			dst = append(dst, doc.JSON[done:key.Start]...)
			dst = member.Quote(dst, r.keyMask())
			done = key.End
		}
		dst = append(dst, doc.JSON[done:end]...)
	}
	for _, span := range doc.Private {
		copyTo(span.Start)
		dst = r.appendMask(dst, doc.JSON[span.Start:span.End])
		done = span.End
	}
	copyTo(len(doc.JSON))
	return dst
}

// appendMask masks a value. With a key, the items of a list are masked one by
// one, so that each can be looked for.
func (r *Redactor) appendMask(dst, value []byte) []byte {
	if len(r.scope.MaskKey) == 0 {
		return append(dst, `"`+plainMask+`"`...)
	}
	d := jx.DecodeBytes(value)
	if d.Next() != jx.Array {
		return r.appendKeyed(dst, value)
	}
	dst = append(dst, '[')
	_ = d.Arr(func(d *jx.Decoder) error { // value is valid
		item, err := d.Raw()
		dst = append(r.appendKeyed(dst, item), ',')
		return err
	})
	return append(bytes.TrimSuffix(dst, []byte(",")), ']')
}

// appendKeyed masks a value as one string. That of an object or a list holds a
// mask for each string and number in it, and shows nothing of its shape.
func (r *Redactor) appendKeyed(dst, value []byte) []byte {
	d := jx.DecodeBytes(value)
	if kind := d.Next(); kind != jx.Object && kind != jx.Array {
		return member.Quote(dst, Mask(r.scope.MaskKey, content(value)))
	}
	var masks strings.Builder
	_ = r.maskEach(d, &masks) // value is valid
	return member.Quote(dst, cmp.Or(masks.String(), plainMask))
}

func (r *Redactor) maskEach(d *jx.Decoder, masks *strings.Builder) error {
	switch d.Next() {
	case jx.Array:
		return d.Arr(func(d *jx.Decoder) error { return r.maskEach(d, masks) })
	case jx.Object:
		return d.Obj(func(d *jx.Decoder, name string) error {
			if !r.scope.Public[name] {
				masks.WriteString(Mask(r.scope.MaskKey, name))
			}
			return r.maskEach(d, masks)
		})
	case jx.String, jx.Number:
		value, err := d.Raw()
		masks.WriteString(Mask(r.scope.MaskKey, content(value)))
		return err
	default:
		return d.Skip()
	}
}

// content returns the text of a JSON string, and the JSON of any other value.
func content(value []byte) string {
	if s, err := jx.DecodeBytes(value).Str(); err == nil {
		return s
	}
	return string(bytes.TrimSpace(value))
}

// Package redact keeps @pii values out of records. It masks them where they
// stand, and scrubs their echoes from all other JSON and text of the same call.
package redact

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-faster/jx"

	"github.com/toolgen-dev/toolgen/runtime/codec"
	"github.com/toolgen-dev/toolgen/runtime/internal/member"
)

// A Document is valid JSON, with the places of its private values.
type Document struct {
	JSON    []byte
	Private []codec.Span // in order
	Key     codec.Span   // the idempotency key, if it holds one
}

// A Redactor serves one record. It is not safe for concurrent use.
type Redactor struct {
	key     []byte
	public  map[string]bool
	secrets secrets
}

var pool = sync.Pool{New: func() any { return new(Redactor) }}

// New returns a Redactor whose masks are keyed with key, unless that is empty.
// Member names in public come from a schema, and so are never secrets.
func New(key []byte, public map[string]bool) *Redactor {
	r := pool.Get().(*Redactor)
	r.key, r.public = key, public
	return r
}

// Release ends the use of r.
func (r *Redactor) Release() {
	r.secrets.reset()
	pool.Put(r)
}

// Learn notes the private values of doc as secrets to scrub.
func (r *Redactor) Learn(doc Document) {
	for _, span := range doc.Private {
		r.learnJSON(doc.JSON[span.Start:span.End])
	}
}

func (r *Redactor) learnJSON(value []byte) {
	d := jx.GetDecoder()
	defer jx.PutDecoder(d)
	d.ResetBytes(value)
	_ = r.learnValue(d) // a string that only looked like JSON is already known whole
}

func (r *Redactor) learnValue(d *jx.Decoder) error {
	switch d.Next() {
	case jx.String:
		s, err := d.StrBytes()
		r.learnString(s)
		return err
	case jx.Number:
		n, err := d.Num()
		r.secrets.add(n)
		r.learnNumber(n)
		return err
	case jx.Array:
		return d.Arr(r.learnValue)
	case jx.Object:
		return d.ObjBytes(func(d *jx.Decoder, name []byte) error {
			if !r.public[string(name)] {
				r.secrets.add(name)
			}
			return r.learnValue(d)
		})
	default:
		return d.Skip()
	}
}

// learnString notes s, and what a handler makes of it: the JSON that a repair
// reads from it, or the day of a time, which Go prints in many layouts.
func (r *Redactor) learnString(s []byte) {
	r.secrets.add(s)
	const day = len(time.DateOnly)
	if len(s) > day && s[4] == '-' && s[7] == '-' && (s[day] == 'T' || s[day] == 't') {
		r.secrets.add(s[:day])
	}
	if s = bytes.TrimSpace(s); len(s) > 0 && strings.IndexByte("[{-0123456789", s[0]) >= 0 && jx.Valid(s) {
		r.learnJSON(s)
	}
}

// learnNumber notes the ways in which Go prints the number n.
func (r *Redactor) learnNumber(n []byte) {
	f, err := strconv.ParseFloat(string(n), 64)
	if err != nil {
		return
	}
	var buf [32]byte
	for _, format := range []byte("fg") {
		if printed := strconv.AppendFloat(buf[:0], f, format, -1, 64); !bytes.Equal(printed, n) {
			r.secrets.add(printed)
		}
	}
}

// JSON appends doc with its private values masked, its key hashed, and every
// secret scrubbed from the rest.
func (r *Redactor) JSON(dst []byte, doc Document) []byte {
	start := len(dst)
	dst = r.appendMasked(dst, doc)
	if !r.secrets.mayBeIn(dst[start:], true) {
		return dst
	}
	scrubbed, err := r.appendScrubbed(nil, jx.DecodeBytes(dst[start:]))
	if err != nil {
		return member.Quote(dst[:start], plainMask)
	}
	return append(dst[:start], scrubbed...)
}

func (r *Redactor) appendMasked(dst []byte, doc Document) []byte {
	done := 0
	copyTo := func(end int) {
		if key := doc.Key; done <= key.Start && key.Start < key.End && key.End <= end {
			dst = append(dst, doc.JSON[done:key.Start]...)
			dst = member.Quote(dst, keyMask(r.key, content(doc.JSON[key.Start:key.End])))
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
	if len(r.key) == 0 {
		return append(dst, `"`+plainMask+`"`...)
	}
	d := jx.DecodeBytes(value)
	if d.Next() != jx.Array {
		return member.Quote(dst, Mask(r.key, content(value)))
	}
	dst = append(dst, '[')
	_ = d.Arr(func(d *jx.Decoder) error { // value is valid
		item, err := d.Raw()
		dst = append(member.Quote(dst, Mask(r.key, content(item))), ',')
		return err
	})
	return closeWith(dst, ']')
}

// content returns the text of a JSON string, and the JSON of any other value.
func content(value []byte) string {
	if s, err := jx.DecodeBytes(value).Str(); err == nil {
		return s
	}
	return string(bytes.TrimSpace(value))
}

func closeWith(dst []byte, bracket byte) []byte {
	return append(bytes.TrimSuffix(dst, []byte{','}), bracket)
}

func (r *Redactor) appendScrubbed(dst []byte, d *jx.Decoder) ([]byte, error) {
	var err error
	value := func(d *jx.Decoder) (err error) {
		dst, err = r.appendScrubbed(dst, d)
		dst = append(dst, ',')
		return err
	}
	switch d.Next() {
	case jx.String:
		s, err := d.StrBytes()
		if !isMask(s) {
			s = r.secrets.scrub(s)
		}
		return member.Quote(dst, string(s)), err
	case jx.Number:
		n, err := d.Num()
		if !bytes.Equal(r.secrets.scrub(n), n) {
			return member.Quote(dst, plainMask), err
		}
		return append(dst, n...), err
	case jx.Array:
		dst = append(dst, '[')
		err = d.Arr(value)
		return closeWith(dst, ']'), err
	case jx.Object:
		dst = append(dst, '{')
		err = d.ObjBytes(func(d *jx.Decoder, name []byte) error {
			if !r.public[string(name)] {
				name = r.secrets.scrub(name)
			}
			dst = append(member.Quote(dst, string(name)), ':')
			return value(d)
		})
		return closeWith(dst, '}'), err
	default:
		raw, err := d.Raw()
		return append(dst, raw...), err
	}
}

var emailAddress = regexp.MustCompile(`[\pL\pN._+-]+(@|%40)[\pL\pN-]+(\.[\pL\pN-]+)*\.\pL{2,}`)

// Text scrubs every secret from free text. It masks anything shaped like an
// email address too, since a handler may have found one on its own.
func (r *Redactor) Text(s string) string {
	if s == "" {
		return ""
	}
	if len(r.secrets.ends) > 0 {
		s = string(r.secrets.scrub([]byte(s)))
	}
	if strings.Contains(s, "@") || strings.Contains(s, "%40") {
		s = emailAddress.ReplaceAllLiteralString(s, plainMask)
	}
	return s
}

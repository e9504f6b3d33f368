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

const (
	// maxText bounds each free text in a record or the log.
	maxText = 8 << 10

	// maxLayers bounds JSON within strings, each layer of which is learnt whole.
	maxLayers = 3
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
	secrets secrets
	layers  int // of strings around the JSON that is being learnt
}

var pool = sync.Pool{New: func() any { return new(Redactor) }}

// New returns a Redactor that knows no secrets yet.
func New(scope Scope) *Redactor {
	r := pool.Get().(*Redactor)
	r.scope = scope
	return r
}

// Release ends the use of r.
func (r *Redactor) Release() {
	r.secrets.reset()
	pool.Put(r)
}

// Learn notes the private values of docs as secrets to scrub.
func (r *Redactor) Learn(docs ...Document) {
	for _, doc := range docs {
		for _, span := range doc.Private {
			r.learnJSON(doc.JSON[span.Start:span.End])
		}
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
			if !r.scope.Public[string(name)] {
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
	if s = bytes.TrimSpace(s); r.layers < maxLayers && len(s) > 0 && strings.IndexByte("[{-0123456789", s[0]) >= 0 && jx.Valid(s) {
		r.layers++
		r.learnJSON(s)
		r.layers--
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

// JSON returns a copy of doc with its private values masked, its key hashed, and
// every secret scrubbed from the rest.
func (r *Redactor) JSON(doc Document) []byte {
	if len(doc.JSON) == 0 {
		return nil
	}
	masked := r.appendMasked(make([]byte, 0, len(doc.JSON)+16), doc)
	if !r.secrets.mayBeIn(masked, true) {
		return masked
	}
	scrubbed, err := r.appendScrubbed(nil, jx.DecodeBytes(masked))
	if err != nil {
		return member.Quote(nil, plainMask)
	}
	return scrubbed
}

// KeyHash returns what stands for the call's idempotency key, if it has one.
func (r *Redactor) KeyHash() string {
	if r.scope.IdempotencyKey == "" {
		return ""
	}
	return hash(r.scope.MaskKey, r.scope.IdempotencyKey)
}

func (r *Redactor) appendMasked(dst []byte, doc Document) []byte {
	done := 0
	copyTo := func(end int) {
		if key := doc.Key; done <= key.Start && key.Start < key.End && key.End <= end {
			dst = append(dst, doc.JSON[done:key.Start]...)
			dst = member.Quote(dst, keyMask(r.scope.MaskKey, content(doc.JSON[key.Start:key.End])))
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
		return member.Quote(dst, Mask(r.scope.MaskKey, content(value)))
	}
	dst = append(dst, '[')
	_ = d.Arr(func(d *jx.Decoder) error { // value is valid
		item, err := d.Raw()
		dst = append(member.Quote(dst, Mask(r.scope.MaskKey, content(item))), ',')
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
			if !r.scope.Public[string(name)] {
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

// Text scrubs every secret and the idempotency key from free text. It masks
// anything shaped like an email address too, since a handler may have found one
// on its own.
func (r *Redactor) Text(s string) string {
	if s == "" {
		return ""
	}
	// A very short key is left, since it would be found in unrelated words.
	if key := r.scope.IdempotencyKey; len(key) >= 8 && strings.Contains(s, key) {
		s = strings.ReplaceAll(s, key, keyMask(r.scope.MaskKey, key))
	}
	if r.secrets.literal.len() > 0 {
		s = string(r.secrets.scrub([]byte(s)))
	}
	if strings.Contains(s, "@") || strings.Contains(s, "%40") {
		s = emailAddress.ReplaceAllLiteralString(s, plainMask)
	}
	return Clip(s, maxText) // last, since a secret that was cut in two would not be found
}

// Clip cuts text to about limit bytes.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

package codec

import (
	"bytes"
	"cmp"
	"errors"
	"sync"

	"github.com/go-faster/jx"
)

// A decoder holds the state of one Decode. The strings that it looks at are cut
// from the input, so those that it stores must go through keep.
type decoder struct {
	cursor
	buf []byte // the whole document, for offsets
	err error  // ends the pass
	findings

	strict           bool
	hasty            bool // see maxHastyBytes
	depth, maxDepth  int
	spent, maxMemory int
	texts            []byte // see keep
	manyEscapes      bool
	unescaped        []byte   // see text
	keys             []string // of the maps that are being read, outermost first
	lastList         listSize

	added     addedArguments
	sender    sender // zero if all fields are alike
	root      node
	host      []byte
	hostFault *Report
	findLossy bool
	lossy     string
	converted bool
	extras    int // members that went into maps so far

	numbered   int            // see begin
	ends       map[int]cursor // see skip
	fit        int            // how well the last object suited its type, to rank union branches
	openUnions int
	trials     map[place]trial
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

func newDecoder(o *Options) *decoder {
	d := decoders.Get().(*decoder)
	d.strict, d.findPrivate, d.quoteNothing = o.Strict, o.FindPrivate, o.QuoteNothing
	d.maxDepth, d.limit = cmp.Or(o.MaxDepth, DefaultMaxDepth), cmp.Or(o.MaxViolations, DefaultMaxViolations)
	d.maxMemory, d.findLossy = o.MaxMemory, o.FindLossy
	if o.FromModel {
		d.sender, d.host = byModel, o.Host
	}
	d.added.keyName, d.added.dryRunName = o.KeyArgument, o.DryRunArgument
	return d
}

func (d *decoder) release() {
	clear(d.notes)
	clear(d.keys)
	notes, keys, unescaped := reused(d.notes), reused(d.keys), reused(d.unescaped)
	*d = decoder{}
	d.notes, d.keys, d.unescaped = notes, keys, unescaped
	decoders.Put(d)
}

// bytesPerEscape is how often a text has escapes if it has many.
const bytesPerEscape = 100

func (d *decoder) document(v Value, data []byte, r *Report) {
	r.Malformed = checkText(data)
	if r.Malformed != nil {
		return
	}
	d.buf, d.root, d.maxMemory = data, v.shape.node, cmp.Or(d.maxMemory, memoryFor(data))
	d.manyEscapes = bytes.Count(data, []byte(`\`))*bytesPerEscape > len(data)
	d.begin(data)
	kind := d.in.Next()
	if kind != jx.Object && !d.strict && standsForEmptyObject(data, d.root) {
		d.repaired(EmptyArguments)
		d.begin([]byte("{}"))
		kind, d.findPrivate = jx.Object, false
	}
	d.root.decode(d, kind, v.at)
	if d.wasTooHasty() {
		return
	}
	r.Malformed = d.finish(data)
	if r.Malformed != nil {
		return
	}
	d.fill(r)
	r.Host, r.Lossy, r.Converted = d.hostFault, d.lossy, d.converted
	r.Key, r.KeySpan, r.DryRun = d.added.key, d.added.keySpan, d.added.dryRun
}

func (d *decoder) wasTooHasty() bool {
	return d.hasty && d.err != nil && !errors.Is(d.err, errTooLarge)
}

// readAll is document for a decoder that has nothing else to do, and releases it.
func (d *decoder) readAll(v Value, data []byte) (r Report) {
	d.document(v, data, &r)
	d.release()
	return r
}

// finish says what is wrong with data as JSON, once its value has been read.
func (d *decoder) finish(data []byte) error {
	if d.err != nil || !atEnd(&d.in) {
		return d.diagnose(data)
	}
	return nil
}

// standsForEmptyObject reports whether data is nothing, or null, where n wants an object.
func standsForEmptyObject(data []byte, n node) bool {
	data = bytes.Trim(data, whitespace)
	return (len(data) == 0 || string(data) == "null") && n.admits(jx.Object) && !n.admits(jx.Null)
}

// check ends the pass on a syntax error, and reports whether it goes on.
func (d *decoder) check(err error) bool {
	if err != nil && d.err == nil {
		d.err = err
	}
	return d.err == nil
}

// spanOf locates a slice of the document in it.
func (d *decoder) spanOf(raw []byte) Span {
	start := cap(d.buf) - cap(raw)
	return Span{start, start + len(raw)}
}

// describe says what came instead of the wanted value.
func describe(kind jx.Type, raw []byte) string {
	switch kind {
	case jx.Array:
		return "a list"
	case jx.Object:
		return "an object"
	case jx.String:
		return quote(unquoted(view(raw)))
	default:
		return shorten(view(raw))
	}
}

// unquoted returns the text of a JSON string, and any other JSON as it is.
func unquoted(value string) string {
	if text, err := jx.DecodeBytes(viewBytes(value)).StrBytes(); err == nil {
		return view(text)
	}
	return value
}

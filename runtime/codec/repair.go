package codec

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"

	"github.com/go-faster/jx"
)

// mismatch consumes a value of a kind that n does not admit.
func (d *decoder) mismatch(n node, kind jx.Type, p pointer) {
	raw := d.take(kind)
	if d.err != nil || kind == jx.String && !d.strict && d.unquote(n, raw, p) {
		return
	}
	mark := len(d.notes)
	d.wrongShape(func() string { return d.mustBe(n.wants(), describe(kind, raw)) })
	d.markBlank(mark, string(raw) == `""`)
}

// unquote decodes a string that can only mean a value of a kind which n wants.
func (d *decoder) unquote(n node, raw []byte, p pointer) bool {
	inner := meaning(raw)
	kind := jx.Raw(inner).Type()
	if kind == jx.Null || !n.admits(kind) || !jx.Valid(inner) || checkText(inner) != nil {
		return false
	}
	d.repaired(QuotedJSON)
	spans, keySpan := len(d.spans), d.added.keySpan
	d.strict = true // one layer only
	d.decodeFrom(inner, n, p)
	d.strict = false

	// Offsets into the unquoted text mean nothing in the document, so the whole
	// string stands for what was found in it.
	if d.findPrivate && (len(d.spans) > spans || d.added.keySpan != keySpan) {
		d.spans = append(d.spans[:spans], d.spanOf(raw))
	}
	d.added.keySpan = keySpan
	return true
}

// looseNumber has a sign, or a point with nothing on one side, that JSON lacks.
var looseNumber = regexp.MustCompile(`^(?:\+|(-))?(\d*)(?:\.|(\.\d+))?$`)

// maxLooseLength is more than a word or a number takes.
const maxLooseLength = 40

// meaning returns the JSON that the text of a JSON string stands for, if any.
func meaning(raw []byte) []byte {
	text := bytes.TrimSpace(viewBytes(unquoted(view(raw))))
	if len(text) > maxLooseLength {
		return text
	}
	switch word := strings.ToLower(view(text)); word {
	case "true", "false", "null":
		return []byte(word)
	case "none":
		return []byte("null")
	}
	if !mayBeLoose(view(text)) {
		return text
	}
	if parts := looseNumber.FindStringSubmatch(view(text)); parts != nil && parts[2]+parts[3] != "" {
		return []byte(parts[1] + cmp.Or(parts[2], "0") + parts[3])
	}
	return text
}

// mayBeLoose spares most numbers the regular expression.
func mayBeLoose(text string) bool {
	return strings.HasPrefix(text, "+") || strings.HasPrefix(strings.TrimPrefix(text, "-"), ".") || strings.HasSuffix(text, ".")
}

// nullAsAbsent consumes a null that stands for leaving an optional field out.
func (d *decoder) nullAsAbsent(n node, kind jx.Type) bool {
	return (kind == jx.Null || kind == jx.String) && d.repairNull(n, kind)
}

func (d *decoder) repairNull(n node, kind jx.Type) bool {
	if d.strict || n.admits(kind) || kind == jx.String && (n.admits(jx.Null) || !d.isQuotedNull()) {
		return false
	}
	d.skip()
	d.repaired(NullAsAbsent)
	return true
}

// isQuotedNull reports whether the string that comes next says null.
func (d *decoder) isQuotedNull() bool { return string(meaning(d.peek())) == "null" }

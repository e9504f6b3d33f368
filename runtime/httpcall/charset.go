package httpcall

import (
	"bytes"
	"mime"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const unreadableCharset = "The API answered in a charset that cannot be read. The tool has to ask it for UTF-8."

// charset returns the one that the body is in, or nil if it needs no decoding. It
// is [encoding.Replacement] for one that cannot be read.
func (r *reply) charset() encoding.Encoding {
	_, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	label := strings.ToLower(parameters["charset"])
	named, err := htmlindex.Get(label) // as browsers read it
	if err != nil {
		named, err = htmlindex.Get(strings.NewReplacer("-", "", "_", "").Replace(label))
	}
	switch {
	case label == "" || named == unicode.UTF8:
		return nil
	case label != "utf-7" && isUTF8(r.body, named): // servers name their default whatever they send
		return nil
	case err != nil:
		return encoding.Replacement
	}
	return named
}

// isUTF8 reports whether a body is UTF-8 in spite of its label. Text in a charset of
// several bytes can be valid by chance, and then has control characters or UTF-8's
// letters of two bytes, but hardly those of three.
func isUTF8(body []byte, named encoding.Encoding) bool {
	if !isText(string(body)) || named == encoding.Replacement {
		return false
	}
	_, oneByte := named.(*charmap.Charmap)
	isLong := func(c rune) bool { return c >= 0x800 }
	isOdd := func(c rune) bool { return c >= 0x80 || c < ' ' && !strings.ContainsRune("\t\r\n", c) }
	return named == nil || oneByte || bytes.ContainsFunc(body, isLong) || !bytes.ContainsFunc(body, isOdd)
}

// decode turns the body into UTF-8, and notes text whose charset cannot be read.
func (r *reply) decode() {
	switch charset := r.charset(); charset {
	case nil:
	case encoding.Replacement:
		r.unreadable = r.isJSON() || strings.HasPrefix(r.mediaType(), "text/")
	default:
		r.body, _, _ = transform.Bytes(unicode.BOMOverride(charset.NewDecoder()), r.body) // it replaces what it cannot read
	}
}

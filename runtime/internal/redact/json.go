package redact

import (
	"bytes"

	"github.com/go-faster/jx"

	"github.com/toolgen-dev/toolgen/runtime/internal/member"
)

const (
	whitespace = " \t\r\n"
	delimiters = whitespace + `[]{},:"`
)

// JSON returns a copy of doc with its private values masked, its key hashed, and
// every secret scrubbed from its other strings, numbers and names.
func (r *Redactor) JSON(doc Document) []byte {
	if len(doc.JSON) == 0 {
		return nil
	}
	json := r.Masked(doc)
	suspects := r.secrets.suspects(json)
	if suspects == nil {
		return json
	}
	scrubbed := make([]byte, 0, len(json))
	for at := bytes.IndexByte(suspects, suspect); at >= 0; at = bytes.IndexByte(suspects, suspect) {
		start, end := tokenAt(json, at)
		scrubbed = append(scrubbed, json[:start]...)
		scrubbed = r.appendToken(scrubbed, json[start:end], json[end:])
		json, suspects = json[end:], suspects[end:]
	}
	return append(scrubbed, json...)
}

// tokenAt returns the string, number, word or delimiter that has the byte at an
// offset. json starts between tokens.
func tokenAt(json []byte, at int) (start, end int) {
	d := jx.GetDecoder()
	defer jx.PutDecoder(d)
	for end <= at {
		skipped := bytes.IndexByte(json[end:at+1], '"')
		if skipped < 0 {
			return wordAt(json, at)
		}
		start = end + skipped
		d.ResetBytes(json[start:])
		quoted, err := d.Raw()
		if err != nil { // never in a Document, and all the rest is then read as text
			return start, len(json)
		}
		end = start + len(quoted)
	}
	return start, end
}

func wordAt(json []byte, at int) (start, end int) {
	length := bytes.IndexAny(json[at:], delimiters)
	switch start = bytes.LastIndexAny(json[:at], delimiters) + 1; {
	case length == 0:
		return at, at + 1
	case length < 0:
		return start, len(json)
	default:
		return start, at + length
	}
}

func (r *Redactor) appendToken(dst, token, after []byte) []byte {
	switch first := token[0]; {
	case first == '"':
		text := []byte(content(token))
		isName := bytes.HasPrefix(bytes.TrimLeft(after, whitespace), []byte(":"))
		if isName && r.scope.Public[string(text)] || !isName && isMask(text) {
			return append(dst, token...)
		}
		return member.Quote(dst, string(r.scrub(text)))
	case (first == '-' || isDigit(first)) && r.secrets.occurIn(token):
		return member.Quote(dst, plainMask)
	default:
		return append(dst, token...)
	}
}

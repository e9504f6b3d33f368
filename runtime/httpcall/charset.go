package httpcall

import (
	"fmt"
	"mime"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const unreadableCharset = "The API answered in a charset that cannot be read. The tool has to ask it for UTF-8."

// charset returns the one that the reply names, if its body is not UTF-8. Text that
// is UTF-8 already stays, since servers name their default whatever they send.
func (r *reply) charset() string {
	_, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	name := charsetName(parameters["charset"])
	if name == "" || name == "utf8" || isText(string(r.body)) {
		return ""
	}
	return name
}

// decoded returns the body in UTF-8, if it is in a charset that can be read.
func (r *reply) decoded() []byte {
	charset := encodingOf(r.charset())
	if charset == nil {
		return r.body
	}
	text, _ := charset.NewDecoder().Bytes(r.body) // it replaces what it cannot read
	return text
}

func (r *reply) isUnreadableText() bool {
	name := r.charset()
	return name != "" && encodingOf(name) == nil && (r.isJSON() || strings.HasPrefix(r.mediaType(), "text/"))
}

var withoutSeparators = strings.NewReplacer("-", "", "_", "", " ", "")

func charsetName(label string) string { return withoutSeparators.Replace(strings.ToLower(label)) }

// encodingOf knows UTF-16 and the charsets of one byte, and returns nil for others.
// The tables for Chinese, Japanese and Korean would add over 500 KB to every program.
func encodingOf(name string) encoding.Encoding {
	switch name {
	case "":
		return nil
	case "iso88591", "latin1", "usascii", "ascii", "cp1252": // as browsers read them
		return charmap.Windows1252
	case "utf16", "utf16le":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case "utf16be":
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	for _, table := range charmap.All {
		if charsetName(fmt.Sprint(table)) == name {
			return table
		}
	}
	return nil
}

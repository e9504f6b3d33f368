package codec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-faster/jx"
	fastutf8 "github.com/segmentio/asm/utf8"
)

const whitespace = " \t\r\n"

var (
	errTooDeep  = errors.New("too deep")
	errTooHasty = errors.New("too hasty")
	errTooLarge = errors.New("too large")
	errCutShort = errors.New("the JSON was cut short: it ends before the value is complete")
)

// checkText refuses what jx would let through or silently replace.
func checkText(data []byte) error {
	if !fastutf8.Valid(data) {
		if _, err := firstValue(data); errors.Is(err, io.ErrUnexpectedEOF) {
			return errCutShort // perhaps in the middle of a character
		}
		return errors.New("the text is not valid UTF-8")
	}
	switch at := loneSurrogate(data); {
	case at < 0:
		return nil
	case !bytes.ContainsRune(data[at:], '"'):
		return errCutShort
	default:
		return syntaxError(data, at, "the escape at byte %d is a lone surrogate, half of a Unicode character", at)
	}
}

const escapeLength = len(`\uXXXX`)

// loneSurrogate returns the offset of the first escape that is half of a pair, or -1.
func loneSurrogate(data []byte) int {
	if bytes.IndexByte(data, '\\') < 0 || !bytes.Contains(data, []byte(`\ud`)) && !bytes.Contains(data, []byte(`\uD`)) {
		return -1
	}
	for rest := data; ; {
		i := bytes.IndexByte(rest, '\\')
		if i < 0 {
			return -1
		}
		rest = rest[i:]
		switch first := escapedUnit(rest); {
		case !utf16.IsSurrogate(first):
			rest = rest[min(2, len(rest)):]
		case utf16.DecodeRune(first, escapedUnit(rest[escapeLength:])) != unicode.ReplacementChar:
			rest = rest[2*escapeLength:]
		default:
			return len(data) - len(rest)
		}
	}
}

// mendText returns JSON with U+FFFD for each half of a character. It serves
// results, which are worth more than that character; arguments are refused.
func mendText(data []byte) []byte {
	if fastutf8.Valid(data) && loneSurrogate(data) < 0 {
		return data
	}
	mended := bytes.ToValidUTF8(data, []byte(string(utf8.RuneError))) // always a copy
	for rest := mended; ; {
		at := loneSurrogate(rest)
		if at < 0 {
			return mended
		}
		rest = rest[at:]
		copy(rest, `\ufffd`)
	}
}

// escapedUnit returns the value of the \uXXXX that text starts with, or 0.
func escapedUnit(text []byte) rune {
	if len(text) < escapeLength || text[0] != '\\' || text[1] != 'u' {
		return 0
	}
	unit, _ := strconv.ParseUint(view(text[2:escapeLength]), 16, 16)
	return rune(unit)
}

func atEnd(in *jx.Decoder) bool { return in.Skip() == io.EOF } //nolint:errorlint // a wrapped EOF is inside a value

// A SyntaxError says where text stops being JSON.
type SyntaxError struct {
	Reason string // quotes no value
	Near   string // the text around the fault, which may be personal data
}

func (e *SyntaxError) Error() string { return e.Reason }

// nearBytes is how much text a SyntaxError has on each side of its fault.
const nearBytes = 24

func syntaxError(data []byte, at int, format string, args ...any) error {
	near := data[max(0, at-nearBytes):min(len(data), at+nearBytes)]
	return &SyntaxError{fmt.Sprintf(format, args...), strings.ToValidUTF8(string(near), "")}
}

// diagnose says what is wrong with JSON that did not parse. The errors of jx
// quote the input, and do not tell a cut-off value from a wrong one.
func (d *decoder) diagnose(data []byte) error {
	tooDeep := fmt.Errorf("the JSON is nested more than %d levels deep", d.maxDepth)
	switch {
	case errors.Is(d.err, errTooDeep):
		return tooDeep
	case errors.Is(d.err, errTooLarge):
		return fmt.Errorf("the JSON has too many values: they would take more than the limit of %d bytes of memory", d.maxMemory)
	}
	end, err := firstValue(data)
	var syntax *json.SyntaxError
	switch {
	case err == nil:
		return syntaxError(data, int(end), "there is trailing text after the JSON value, which ends at byte %d", end)
	case errors.Is(err, io.EOF):
		return errors.New("there is no JSON value: the text is empty")
	case !errors.As(err, &syntax):
		return errCutShort
	case strings.Contains(syntax.Error(), "max depth"):
		return tooDeep
	default:
		return syntaxError(data, int(syntax.Offset), "the text is not valid JSON at byte %d: %s", syntax.Offset, nameFault(data[:syntax.Offset], syntax))
	}
}

// faultsByContext words a fault by where encoding/json says that it was.
var faultsByContext = []struct{ context, fault string }{
	{"escape", `a backslash starts no valid escape; to send a backslash, write two`},
	{"in string literal", `a string holds a line break or another control character; write it as an escape, such as \n`},
	{"object key string", "a member's name must be in double quotes"},
	{"after object key:value pair", "a comma or } is missing, or a double quote inside a string has no backslash"},
	{"after object key", "a colon is missing after a member's name"},
	{"after array element", "a comma or ] is missing, or a double quote inside a string has no backslash"},
	{"numeric literal", "a number is not written as JSON has it"},
}

// nameFault says what is wrong with the last byte of text.
func nameFault(text []byte, err *json.SyntaxError) string {
	last, before := text[len(text)-1], bytes.TrimRight(text[:len(text)-1], whitespace)
	inString := strings.Contains(err.Error(), "escape") || strings.Contains(err.Error(), "string literal")
	switch {
	case inString:
	case (last == '}' || last == ']') && bytes.HasSuffix(before, []byte(",")):
		return "there is a comma before the closing bracket"
	case last == '/' || last == '#':
		return "JSON has no comments or arithmetic"
	case last == '`':
		return "send the JSON alone, with no code fence"
	}
	for _, known := range faultsByContext {
		if strings.Contains(err.Error(), known.context) {
			return known.fault
		}
	}
	return "a value must be a string in double quotes, a number, an object, a list, or true, false or null in lower case"
}

// firstValue returns where the first JSON value in data ends.
func firstValue(data []byte) (int64, error) {
	in := json.NewDecoder(bytes.NewReader(data))
	err := in.Decode(new(json.RawMessage))
	return in.InputOffset(), err
}

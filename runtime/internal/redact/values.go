package redact

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/go-faster/jx"
)

const (
	// maxLayers bounds JSON within strings, each layer of which is learnt whole.
	maxLayers = 3

	// A value within these bounds is a name, an address or a number rather than
	// prose, so each of its words gives a person away.
	maxNameBytes = 256
	maxNameWords = 8

	// A value within these bounds is found in base64 and hexadecimal too.
	minEncodedBytes = 4
	maxEncodedBytes = 16 << 10
)

// values finds the values of JSON documents in text, in any case, punctuation or
// escaping.
type values struct {
	byLetters fragments
	byBytes   fragments // values with too few letters to be found by them alone

	public  map[string]bool // member names that are no values
	inParts bool            // they are secrets, so their words and their base64 and hexadecimal forms count too
	amounts map[string]bool // if not nil, gets the significant digits of each number
	layers  int             // of strings around the JSON that is being learnt
	scratch []byte
}

func (v *values) empty() bool { return v.byLetters.empty() && v.byBytes.empty() }

func (v *values) find(text []byte, found func(start, end int)) {
	v.byLetters.find(letters, text, found)
	v.byBytes.find(allBytes, text, found)
}

// suspect marks a byte at which a value may end, or an escape may hide one.
const suspect = 1

// suspects returns a mark for each byte of text, or nil if none is suspect. It
// takes a fraction of the time of find.
func (v *values) suspects(text []byte) (marks []byte) {
	if v.empty() {
		return nil
	}
	markEach := func(index func(rest []byte) int) {
		for from := 0; ; from++ {
			skipped := index(text[from:])
			if skipped < 0 {
				return
			}
			if marks == nil {
				marks = make([]byte, len(text))
			}
			from += skipped
			marks[from] = suspect
		}
	}
	markEach(func(rest []byte) int { return v.byLetters.firstEnd(letters, rest) })
	markEach(func(rest []byte) int { return v.byBytes.firstEnd(allBytes, rest) })
	for _, lead := range []byte(escapeLeads) {
		markEach(func(rest []byte) int { return bytes.IndexByte(rest, lead) })
	}
	return marks
}

func (v *values) occurIn(text []byte) (occur bool) {
	v.find(text, func(int, int) { occur = true })
	return occur
}

func (v *values) learnJSON(document []byte) {
	d := jx.GetDecoder()
	defer jx.PutDecoder(d)
	d.ResetBytes(document)
	_ = v.learnNext(d) // a string that only looked like JSON is already known whole
}

func (v *values) learnNext(d *jx.Decoder) error {
	switch d.Next() {
	case jx.String:
		s, err := d.StrBytes()
		v.learnString(s)
		return err
	case jx.Number:
		n, err := d.Num()
		v.learnNumber(n)
		return err
	case jx.Array:
		return d.Arr(v.learnNext)
	case jx.Object:
		return d.ObjBytes(func(d *jx.Decoder, name []byte) error {
			if !v.public[string(name)] {
				v.learnString(name)
			}
			return v.learnNext(d)
		})
	default:
		word, err := d.Raw()
		if !v.inParts { // true, false and null are no secrets, but can be hidden by one
			v.add(bytes.TrimSpace(word))
		}
		return err
	}
}

// learnString notes s, and what a handler makes of it: the JSON that a repair
// reads from it, the text in its base64, or the day of a time, which Go prints
// in many layouts.
func (v *values) learnString(s []byte) {
	const day = len(time.DateOnly)
	s = bytes.TrimSpace(s)
	inEachSpelling(s, v.add)
	v.addEncodings(s)
	switch {
	case len(s) >= day && isDigit(s[0]) && s[4] == '-' && s[7] == '-' && (len(s) == day || !isDigit(s[day])):
		v.addDay(string(s[:day]))
		if t, err := time.Parse(time.RFC3339, string(s)); err == nil {
			v.addDay(t.UTC().Format(time.DateOnly))
		}
	case v.layers < maxLayers && len(s) > 0 && strings.IndexByte("[{-0123456789", s[0]) >= 0 && jx.Valid(s):
		v.withinString(v.learnJSON, s)
	case v.wantsPartsOf(s, maxNameBytes):
		v.addWords(s)
	}
	if v.layers < maxLayers && v.wantsPartsOf(s, maxEncodedBytes) {
		v.withinString(v.learnBase64, s)
	}
}

// dayLayouts need no variants for punctuation, which a search passes over.
var dayLayouts = []string{"02 01 2006", "01 02 2006", "2 1 2006", "1 2 2006", "2 Jan 2006", "Jan 2 2006", "Jan 02 2006", "2 January 2006", "January 2 2006"}

func (v *values) addDay(day string) {
	v.add([]byte(day))
	t, err := time.Parse(time.DateOnly, day)
	if err != nil || len(v.byLetters.reaches) >= maxOverlapping {
		return
	}
	var buf [32]byte
	for _, layout := range dayLayouts {
		v.byLetters.addValue(v.filter(letters, t.AppendFormat(buf[:0], layout)), false)
	}
}

// learnBase64 passes over a word that only happens to be base64.
func (v *values) learnBase64(s []byte) {
	if len(s)%4 != 0 {
		return
	}
	text, err := base64.StdEncoding.AppendDecode(nil, s)
	isNoise := func(r rune) bool { return r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) }
	if err == nil && len(text) >= distinct && !bytes.ContainsFunc(text, isNoise) {
		v.learnString(text)
	}
}

func (v *values) withinString(learn func([]byte), content []byte) {
	v.layers++
	learn(content)
	v.layers--
}

func (v *values) wantsPartsOf(value []byte, maxBytes int) bool {
	return v.inParts && len(value) <= maxBytes && len(v.byLetters.reaches) < maxOverlapping
}

// learnNumber notes n, and the ways in which Go prints it.
func (v *values) learnNumber(n []byte) {
	v.add(n)
	v.addEncodings(n)
	if v.amounts != nil {
		v.amounts[significantDigits(n)] = true
	}
	f, err := strconv.ParseFloat(string(n), 64)
	if err != nil {
		return
	}
	var buf [32]byte
	for _, format := range []byte("fg") {
		v.add(strconv.AppendFloat(buf[:0], f, format, -1, 64))
	}
	_, decimals, _ := bytes.Cut(n, []byte("."))
	for _, precision := range []int{2, 6} { // as %.2f and %f round it
		if len(decimals) > precision {
			v.add(strconv.AppendFloat(buf[:0], f, 'f', precision, 64))
		}
	}
}

// inEachSpelling calls add with what a search makes of a value, in each way that
// it may be repeated.
func inEachSpelling(value []byte, add func([]byte)) {
	if holdsEscape(value) {
		add(plain(value, true))
		add(plain(bytes.ToLower(value), true))
	}
	if slices.ContainsFunc(value, isWide) {
		value = plain(value, false)
	}
	add(value)
}

func (v *values) add(value []byte) {
	value = bytes.TrimSpace(value) // which is all that a search makes of a dash such as —
	filtered := v.filter(letters, value)
	v.byLetters.addValue(filtered, v.inParts)
	if len(filtered) < distinct && len(filtered) < len(value) {
		v.byBytes.addValue(v.filter(allBytes, value), false)
	}
}

// filter's result lasts until its next call.
func (v *values) filter(a *alphabet, value []byte) []byte {
	v.scratch = a.filter(v.scratch[:0], value)
	return v.scratch
}

func (v *values) addWords(value []byte) {
	value, _, _ = bytes.Cut(value, []byte("@")) // a mail domain is shared by many
	if bytes.Count(value, []byte(" ")) >= maxNameWords {
		return
	}
	for word := range bytes.FieldsFuncSeq(value, partsWords) {
		if isTelling(word) {
			inEachSpelling(word, v.addWord)
		}
	}
}

// isTelling passes over initials, small numbers, and words such as "of".
func isTelling(word []byte) bool {
	const minDigits, minLetters, minCapitalized = 4, 3, 2
	switch first := word[0]; {
	case isDigit(first):
		return len(word) >= minDigits
	case 'A' <= first && first <= 'Z':
		return len(word) >= minCapitalized
	default:
		return len(word) >= minLetters
	}
}

func partsWords(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
}

func (v *values) addWord(word []byte) {
	if len(word) < window { // a longer word fills a window of its value
		v.byLetters.add(v.filter(letters, word), wordOnly)
	}
}

// addEncodings covers each place that a value can have in base64's groups of three bytes.
func (v *values) addEncodings(value []byte) {
	const group = 3
	if len(value) < minEncodedBytes || !v.wantsPartsOf(value, maxEncodedBytes) {
		return
	}
	var buf [2 * maxNameBytes]byte
	add := func(encoded []byte) { v.byLetters.addValue(v.filter(letters, encoded), false) }
	add(hex.AppendEncode(buf[:0], value))
	if len(value) < distinct { // too little of it would be the same in each place
		add(base64.StdEncoding.AppendEncode(buf[:0], value))
		return
	}
	for skipped := range group {
		rest := value[skipped:]
		add(base64.StdEncoding.AppendEncode(buf[:0], rest[:len(rest)/group*group]))
	}
}

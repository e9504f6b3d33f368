package redact

import (
	"regexp"
	"strconv"
	"strings"
)

// minKeyBytes keeps a very short key from being found in unrelated words.
const minKeyBytes = 8

// A cover says what stands for a byte of text.
type cover uint8

const (
	shown cover = iota
	asKey
	asPrivate
)

// A draft is a text with the covers of its bytes. Every search reads the text as
// it was, so that one mask cannot keep another from being found.
type draft struct {
	text    []byte
	covers  []cover // nil while all is shown
	keyMask string
}

func (d *draft) cover(start, end int, c cover) {
	if d.covers == nil {
		d.covers = make([]cover, len(d.text))
	}
	for i := start; i < end; i++ {
		d.covers[i] = c
	}
}

func (d *draft) hide(start, end int) { d.cover(start, end, asPrivate) }
func (d *draft) show(start, end int) { d.cover(start, end, shown) }

func (d *draft) finish() []byte {
	if d.covers == nil {
		return d.text
	}
	masks := [...]string{asPrivate: plainMask, asKey: d.keyMask}
	text := make([]byte, 0, len(d.text))
	for start, end := 0, 0; start < len(d.text); start = end {
		c := d.covers[start]
		for end < len(d.text) && d.covers[end] == c {
			end++
		}
		if c == shown {
			text = append(text, d.text[start:end]...)
		} else {
			text = append(text, masks[c]...)
		}
	}
	return text
}

// scrub masks each stretch of text that spells a secret.
func (r *Redactor) scrub(text []byte) []byte {
	d := draft{text: text}
	r.secrets.find(text, d.hide)
	return d.finish()
}

var emailAddress = regexp.MustCompile(`[\pL\pN._+-]+(@|%40)[\pL\pN-]+(\.[\pL\pN-]+)*\.\pL{2,}`)

// printedBytes is what %v makes of a []byte, such as the JSON of a `_` field.
var printedBytes = regexp.MustCompile(`\[\d{1,3}( \d{1,3})+\]`)

func bytesOf(numbers string) (text []byte) {
	for number := range strings.FieldsSeq(numbers) {
		c, _ := strconv.ParseUint(number, 10, 8) // one that is no byte spells nothing
		text = append(text, byte(c))
	}
	return text
}

func (r *Redactor) draft(text string) *draft {
	d := &draft{text: []byte(text)}
	key := r.scope.IdempotencyKey
	for from := 0; len(key) >= minKeyBytes; {
		skipped := strings.Index(text[from:], key)
		if skipped < 0 {
			break
		}
		from += skipped + len(key)
		d.cover(from-len(key), from, asKey)
	}
	if d.covers != nil {
		d.keyMask = r.keyMask()
	}
	r.secrets.find(d.text, d.hide)
	for _, list := range printedBytes.FindAllIndex(d.text, -1) {
		if r.secrets.occurIn(bytesOf(text[list[0]+1 : list[1]-1])) {
			d.hide(list[0], list[1])
		}
	}
	if strings.Contains(text, "@") || strings.Contains(text, "%40") {
		for _, address := range emailAddress.FindAllIndex(d.text, -1) {
			d.hide(address[0], address[1])
		}
	}
	return d
}

// Text scrubs every secret and the idempotency key from free text. It masks
// anything shaped like an email address too, since a handler may have found one
// on its own.
func (r *Redactor) Text(text string) string {
	if text == "" {
		return ""
	}
	return Clip(string(r.draft(text).finish()), maxText) // last, since a secret that was cut in two would not be found
}

var (
	numeral  = regexp.MustCompile(`(-[\p{Sc} ]?)?\d+([.,]\d+)*`)
	notDigit = regexp.MustCompile(`\D`)
)

// Preview is like Text, for whoever must judge a call by it and by its masked
// arguments. The model chooses the secrets and the key, so neither may cover what
// an unmarked argument says, nor may a long one push anything off the end.
func (r *Redactor) Preview(text string, masked []byte) string {
	d := r.draft(text)
	if d.covers == nil {
		return text
	}
	unmarked := values{public: r.scope.Public, amounts: map[string]bool{}}
	unmarked.learnJSON(masked)
	unmarked.find(d.text, d.show)
	delete(unmarked.amounts, "")
	for _, at := range numeral.FindAllIndex(d.text, -1) {
		if unmarked.amounts[significantDigits(d.text[at[0]:at[1]])] {
			d.show(at[0], at[1])
		}
	}
	return string(d.finish())
}

// significantDigits is the same for 25000 cents, $250 and 250,00 €.
func significantDigits(number []byte) string {
	return strings.Trim(notDigit.ReplaceAllString(string(number), ""), "0")
}

// Clip cuts text to about limit bytes.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

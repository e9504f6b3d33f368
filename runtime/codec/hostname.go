package codec

import (
	"slices"
	"strings"
	"unicode"
)

// The standard library keeps its IDNA code to itself, and generated code links
// as little as it can, so internationalised labels are checked here.

var isLabelText = matcher(`^[A-Za-z0-9-]{1,63}$`)

// isHostname follows RFC 1123, and RFC 5891 for labels that start with xn--.
func isHostname(s string) bool { return len(s) <= 253 && everyPart(s, isLabel) }

func isLabel(label string) bool {
	if !isLabelText(label) || label[0] == '-' || label[len(label)-1] == '-' {
		return false
	}
	if len(label) < 4 || !strings.EqualFold(label[:4], "xn--") {
		return true
	}
	runes, ok := decodePunycode(strings.ToLower(label[4:]))
	if !ok || unicode.IsMark(runes[0]) || len(runes) >= 4 && string(runes[2:4]) == "--" {
		return false
	}
	for i := range runes {
		if !allowedInLabel(runes, i) {
			return false
		}
	}
	return true
}

// decodePunycode follows RFC 3492, section 6.2.
func decodePunycode(s string) ([]rune, bool) {
	const digits = "abcdefghijklmnopqrstuvwxyz0123456789"
	split := strings.LastIndexByte(s, '-')
	out, code := []rune(s[:max(split, 0)]), s[split+1:]
	var char, at, bias, damp int64 = 128, 0, 72, 700
	for code != "" {
		from := at
		for weight, k := int64(1), int64(36); ; k += 36 {
			if code == "" || weight > 1<<32 {
				return nil, false
			}
			digit, threshold := int64(strings.IndexByte(digits, code[0])), min(max(k-bias, 1), 26)
			code, at = code[1:], at+digit*weight
			if digit < threshold {
				break
			}
			weight *= 36 - threshold
		}
		length := int64(len(out) + 1)
		delta := (at - from) / damp
		for delta, bias, damp = delta+delta/length, 0, 2; delta > 455; delta /= 35 {
			bias += 36
		}
		bias += 36 * delta / (delta + 38)
		char, at = char+at/length, at%length
		if char > unicode.MaxRune {
			return nil, false
		}
		out = slices.Insert(out, int(at), rune(char))
		at++
	}
	return out, len(out) > 0
}

// allowedInLabel applies the exceptions and contextual rules of RFC 5892. Other
// characters are judged by their category.
func allowedInLabel(label []rune, i int) bool {
	padded := slices.Concat([]rune{0}, label, []rune{0})
	before, after := padded[i], padded[i+2]
	has := func(holds func(rune) bool) bool { return slices.ContainsFunc(label, holds) }
	switch r := label[i]; {
	case strings.ContainsRune("-\u06fd\u06fe\u0f0b\u3007", r):
		return true
	case strings.ContainsRune("\u0640\u07fa\u302e\u302f\u3031\u3032\u3033\u3034\u3035\u303b", r):
		return false
	case r == '\u00b7':
		return before == 'l' && after == 'l'
	case r == '\u0375':
		return unicode.Is(unicode.Greek, after)
	case r == '\u05f3' || r == '\u05f4':
		return unicode.Is(unicode.Hebrew, before)
	case r == '\u30fb':
		return has(func(r rune) bool { return unicode.In(r, unicode.Hiragana, unicode.Katakana, unicode.Han) })
	case '\u0660' <= r && r <= '\u0669':
		return !has(func(r rune) bool { return '\u06f0' <= r && r <= '\u06f9' })
	case r == '\u200c' || r == '\u200d':
		return joinerAllowed(before, r, after)
	default:
		return unicode.In(r, unicode.Ll, unicode.Lo, unicode.Lm, unicode.Nd, unicode.Mn, unicode.Mc)
	}
}

func joinerAllowed(before, joiner, after rune) bool {
	virama := strings.ContainsRune("\u094d\u09cd\u0a4d\u0acd\u0b4d\u0bcd\u0c4d\u0ccd\u0d4d\u0dca\u0e3a\u0f84\u1039\u103a\u17d2", before)
	return virama || joiner == '\u200c' && unicode.Is(unicode.Arabic, before) && unicode.Is(unicode.Arabic, after)
}

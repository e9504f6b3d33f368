package importer

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

// The tokens of an ECMA-262 pattern, outside and inside a character class.
const escapeSyntax = `\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}|\\u[[:xdigit:]]{4}|\\x[[:xdigit:]]{2}|` +
	`\\[upPx]\{[^}]*\}|\\c[A-Za-z]|\\.`

var (
	patternToken = regexp.MustCompile(`(?s)` + escapeSyntax + `|\[\^?(?:\[:\^?[a-z]+:\]|\\.|[^\]\\])*\]|\(\?<?[=!]|\{\d+(?:,\d*)?\}\??|.`)
	classToken   = regexp.MustCompile(`(?s)` + escapeSyntax + `|\[:\^?[a-z]+:\]|.`)
	repeatToken  = regexp.MustCompile(`^\{(\d+)(,?)(\d*)\}`)
)

// translatePatterns turns a pattern into Go patterns that a string must match
// and must not match. There are several where it begins with lookaheads, as in
// ^(?!A)(?=B)C: each then tests the same string from its start.
func translatePatterns(pattern string) (must, mustNot []string, err error) {
	tokens := patternToken.FindAllString(pattern, -1)
	if len(tokens) > 0 && tokens[0] == "^" && !alternates(tokens) {
		for len(tokens) > 1 && (tokens[1] == "(?=" || tokens[1] == "(?!") {
			end := 1 + closer(tokens[1:])
			if repeated := end+1 < len(tokens) && strings.ContainsAny(tokens[end+1][:1], "?*+{"); end == 0 || repeated {
				break
			}
			ahead := tokens[2:end]
			if alternates(ahead) {
				ahead = slices.Concat([]string{"(?:"}, ahead, []string{")"})
			}
			translated, err := translateTokens(append([]string{"^"}, ahead...))
			if err != nil {
				return nil, nil, err
			}
			if tokens[1] == "(?=" {
				must = append(must, translated)
			} else {
				mustNot = append(mustNot, translated)
			}
			tokens = tokens[end:]
			tokens[0] = "^"
		}
	}
	rest, err := translateTokens(tokens)
	return append(must, rest), mustNot, err
}

// translatePattern turns a pattern into one Go pattern.
func translatePattern(pattern string) (string, error) {
	return translateTokens(patternToken.FindAllString(pattern, -1))
}

// nesting is how much deeper in groups a token leads.
func nesting(token string) int {
	switch token[0] {
	case '(':
		return 1
	case ')':
		return -1
	}
	return 0
}

// closer returns the index of the token that ends the group begun by the first, or -1.
func closer(tokens []string) int {
	depth := 0
	return slices.IndexFunc(tokens, func(token string) bool {
		depth += nesting(token)
		return depth == 0
	})
}

// alternates reports whether a | stands outside all groups.
func alternates(tokens []string) bool {
	depth := 0
	return slices.ContainsFunc(tokens, func(token string) bool {
		depth += nesting(token)
		return depth == 0 && token == "|"
	})
}

func translateTokens(tokens []string) (string, error) {
	out := make([]string, len(tokens))
	for i, token := range tokens {
		switch {
		case token == "(?=", token == "(?!":
			return "", errors.New("Go has no lookahead") //nolint:staticcheck // a proper noun
		case token == "(?<=", token == "(?<!":
			return "", errors.New("Go has no lookbehind") //nolint:staticcheck // a proper noun
		case len(token) == 2 && token[0] == '\\' && strings.Contains("123456789k", token[1:]):
			return "", errors.New("Go has no backreferences") //nolint:staticcheck // a proper noun
		case token[0] == '[' && len(token) > 1:
			out[i] = translateClass(token)
		case token[0] == '{' && i > 0 && tokens[i-1] != ")":
			out[i] = splitRepeat(out[i-1], token)
		default:
			out[i] = translateEscape(token)
		}
	}
	pattern := strings.Join(out, "")
	if _, err := regexp.Compile(pattern); err != nil {
		if bad, ok := errors.AsType[*syntax.Error](err); ok {
			err = fmt.Errorf("%s: %s", bad.Code, brief(bad.Expr))
		}
		return "", err
	}
	return pattern, nil
}

func translateClass(class string) string {
	switch class {
	case "[]":
		return `[^\s\S]`
	case "[^]":
		return `[\s\S]`
	}
	tokens := classToken.FindAllString(class, -1)
	isSet := func(i int) bool {
		return len(tokens[i]) == 2 && tokens[i][0] == '\\' && strings.Contains("dDsSwW", tokens[i][1:])
	}
	var out strings.Builder
	for i, token := range tokens {
		switch {
		case token == `\b`:
			out.WriteString(`\x08`)
		case token == "-" && isSet(i+1) && i > 1: // not a range
			out.WriteString(`\-`)
		default:
			out.WriteString(translateEscape(token))
		}
	}
	return out.String()
}

var propertyName = strings.NewReplacer("Script=", "", "sc=", "", "General_Category=", "", "gc=", "")

func translateEscape(token string) string {
	if token[0] != '\\' || len(token) == 1 {
		return token
	}
	switch c := token[1]; {
	case c == 'u' && len(token) == len(`\uD83D\uDE00`) && token[2] != '{':
		high, _ := strconv.ParseInt(token[2:6], 16, 32)
		low, _ := strconv.ParseInt(token[8:], 16, 32)
		return fmt.Sprintf(`\x{%X}`, utf16.DecodeRune(rune(high), rune(low)))
	case c == 'u' && len(token) > 2:
		return `\x{` + strings.Trim(token[2:], "{}") + `}`
	case c == 'c' && len(token) > 2:
		return fmt.Sprintf(`\x%02X`, token[2]%32)
	case c == 'p', c == 'P':
		return propertyName.Replace(token)
	case c == 'Z': // Python's end of text
		return `\z`
	case c >= 0x80:
		return token[1:]
	}
	return token
}

// splitRepeat writes a count past Go's limit as several counts of the same atom.
func splitRepeat(atom, token string) string {
	const limit, most = 1000, 16 * 1000
	m := repeatToken.FindStringSubmatch(token)
	if m == nil {
		return token
	}
	low, errLow := strconv.Atoi(m[1])
	high := low
	if m[3] != "" {
		high, _ = strconv.Atoi(m[3])
	}
	if errLow != nil || high <= limit || high > most || low > high {
		return token
	}
	var counts []string
	for ; high > 0; low, high = max(low-limit, 0), high-limit {
		counts = append(counts, fmt.Sprintf("{%d,%d}", min(low, limit), min(high, limit)))
	}
	if m[2] != "" && m[3] == "" {
		counts = append(counts, "*")
	}
	return strings.Join(counts, atom)
}

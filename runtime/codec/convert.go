package codec

import (
	"bytes"
	"encoding"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/go-faster/jx"

	"github.com/toolgen-dev/toolgen/runtime/internal/member"
)

// This file converts between the JSON of a bound value and its Go type.

// choose settles how to convert a scalar to goType, and reports whether it can be.
func (n *boundNode) choose(goType reflect.Type, kind jx.Type) bool {
	plain := plainTypes[goType.Kind()]
	hasText := reflect.PointerTo(goType).Implements(reflect.TypeFor[textMethods]())
	hasJSON := reflect.PointerTo(goType).Implements(reflect.TypeFor[jsonMethods]())
	if plain.kind == kind && (kind != jx.String || !hasText && !hasJSON) {
		n.goType = plain.goType // a number's methods would give its name, not its value
		return true
	}
	n.goType, n.asText = goType, hasText && kind != jx.Bool
	return n.asText || hasJSON
}

type textMethods interface {
	encoding.TextMarshaler
	encoding.TextUnmarshaler
}

type jsonMethods interface {
	json.Marshaler
	json.Unmarshaler
}

type plainType struct {
	goType reflect.Type
	kind   jx.Type
}

// plainTypes has Go's own type for each kind that can hold a JSON scalar.
var plainTypes = func() map[reflect.Kind]plainType {
	types := map[reflect.Kind]plainType{}
	for _, zero := range []any{"", false, 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0), float32(0), 0.0} {
		data, _ := json.Marshal(zero)
		types[reflect.TypeOf(zero).Kind()] = plainType{reflect.TypeOf(zero), jx.Raw(data).Type()}
	}
	return types
}()

func (n *boundNode) unmarshal(data []byte, p pointer) error { return n.setFrom(n.plainest(data), p) }

func (n *boundNode) setFrom(data []byte, p pointer) error {
	if n.valid > 0 {
		*as[bool](p.plus(n.valid)) = true
	}
	v := p.reflected(n.goType).Addr().Interface()
	switch t, isTime := v.(*time.Time); {
	case isTime && n.layout != "":
		parsed, err := time.Parse(n.layout, unquoted(view(data)))
		*t = parsed
		return err
	case n.asText:
		return v.(textMethods).UnmarshalText([]byte(unquoted(view(data))))
	default:
		return json.Unmarshal(data, v)
	}
}

// plainest spells a value as most types read it: a number with no exponent, and a
// time with its T and Z in capitals, or in UTC for a type that has no zones.
func (n *boundNode) plainest(data []byte) []byte {
	switch {
	case n.isZoneless():
		t, _ := parseDateTime(unquoted(view(data)))
		return t.UTC().AppendFormat(nil, `"`+zonelessTime+`"`)
	case n.layout != "":
		return bytes.ToUpper(data)
	case n.digits != nil && hasExponent(data):
		return []byte(allDigits(exact(json.Number(data))))
	default:
		return data
	}
}

const zonelessTime = "2006-01-02T15:04:05.999999999"

var lacksZone = matcher(`^"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?"\s*$`)

// writesNoZone reports whether a date and time is held in a type such as pgtype.Timestamp.
func (n *boundNode) writesNoZone() bool {
	if n.layout != time.RFC3339Nano {
		return false
	}
	sample := n.user.allocate()
	if n.setFrom([]byte(`"`+anyDay+`00:00:00Z"`), sample) != nil {
		return n.setFrom([]byte(`"`+anyDay+`00:00:00"`), sample) == nil
	}
	data, _ := n.ownJSON(sample)
	return lacksZone(view(data))
}

var isPlainDecimal = matcher(`^-?\d+(\.\d+)?$`)

// maxPlaces is more decimal places than any currency has.
const maxPlaces = 18

// padded gives back the zeros that a decimal type drops, where the wire wants
// them: 10.5 becomes 10.50 for a pattern with two places.
func (n *boundNode) padded(text string) string {
	if n.text == nil || n.goType.Kind() != reflect.Struct || n.text.accepts(text) || !isPlainDecimal(text) {
		return text
	}
	longer := text
	if !strings.Contains(text, ".") {
		longer += "."
	}
	for range maxPlaces {
		longer += "0"
		if n.text.accepts(longer) {
			return longer
		}
	}
	return text
}

func (n *boundNode) marshal(p pointer) ([]byte, error) {
	data, err := n.ownJSON(p)
	if n.isZoneless() && lacksZone(view(data)) {
		data = member.Quote(nil, unquoted(view(data))+"Z")
	}
	return data, err
}

func (n *boundNode) ownJSON(p pointer) ([]byte, error) {
	if n.valid > 0 && !*as[bool](p.plus(n.valid)) {
		return []byte("null"), nil
	}
	v := p.reflected(n.goType).Addr().Interface()
	if !n.asText {
		var data bytes.Buffer
		out := json.NewEncoder(&data)
		out.SetEscapeHTML(false)
		err := out.Encode(v)
		return data.Bytes(), err
	}
	if t, isTime := v.(*time.Time); isTime && n.layout != "" {
		return member.Quote(nil, t.Format(n.layout)), nil
	}
	text, err := v.(textMethods).MarshalText()
	return member.Quote(nil, n.padded(string(text))), err // if wire is a number, this is read as the number that it holds
}

// digitsIn returns about how many digits a numeric type would make of a value,
// and 0 for any other type. Spelling out 1e9999999 takes a decimal type minutes.
func (n *boundNode) digitsIn(data []byte) int {
	text := unquoted(view(data))
	exponent := 0
	if i := strings.LastIndexAny(text, "eEpP"); i >= 0 {
		parsed, _ := strconv.ParseInt(text[i+1:], 10, 30) // out of range gives the nearest
		exponent = int(max(parsed, -parsed))
	}
	if exponent == 0 && len(text) <= maxKeptDigits || !n.isNumeric() {
		return 0
	}
	return len(text) + exponent
}

// takesOnlyNumbers tells a decimal from an id or a text, which may look like one.
func (n *boundNode) takesOnlyNumbers() bool {
	return n.digits != nil || n.text != nil && n.unmarshal([]byte(`"-1"`), n.user.allocate()) == nil && n.unmarshal([]byte(`"x"`), n.user.allocate()) != nil
}

package codec

import (
	"strings"
	"time"

	"github.com/go-faster/jx"

	"github.com/toolgen-dev/toolgen/internal/wording"
)

// Time is an RFC 3339 date and time whose text meets all of rules. A leap
// second is read as the last instant of the second before it.
func Time(rules ...TextRule) Type[time.Time] {
	return shapeOf((*time.Time)(nil), &timeNode{newText(rules)})
}

const sortableTime = "2006-01-02T15:04:05.000000000Z"

type timeNode struct{ *textNode }

func (n *timeNode) decode(d *decoder, kind jx.Type, p pointer) {
	if kind != jx.String {
		d.mismatch(n, kind, p)
		return
	}
	*as[time.Time](p) = n.parse(d, d.text())
}

func (n *timeNode) parse(d *decoder, s string) time.Time {
	t, ok := parseDateTime(s)
	if !ok {
		mark := len(d.notes)
		d.wrongShape(func() string { return d.mustBe(n.wants(), quote(s)) })
		d.markBlank(mark, s == "")
	} else if !n.accepts(s) && !d.mayAccept(s, n.accepts) {
		n.refuse(&d.findings, s)
	}
	return t
}

func (n *timeNode) encode(e *encoder, p pointer) {
	t := *as[time.Time](p)
	layout := time.RFC3339Nano
	if _, offset := t.Zone(); e.canonical || offset%60 != 0 || max(offset, -offset) >= 24*60*60 {
		t = t.UTC() // RFC 3339 cannot write such a zone
	}
	if e.canonical {
		layout = sortableTime
	}
	start := len(e.Buf)
	e.Buf = append(t.AppendFormat(append(e.Buf, '"'), layout), '"')
	if s := view(e.Buf[start+1 : len(e.Buf)-1]); t.Year() < 0 || t.Year() > 9999 {
		e.wrongShape(func() string { return e.mustBe("in the years 0 to 9999", quote(s)) })
	} else if !n.accepts(s) {
		n.refuse(&e.findings, s)
	}
}

func (n *timeNode) wants() string { return wording.Format("date-time") }

// A spelledTimeNode is a time that is kept as its text. Its forms are those of the instant.
type spelledTimeNode struct{ *timeNode }

func (n *spelledTimeNode) decode(d *decoder, kind jx.Type, p pointer) {
	if kind != jx.String {
		d.mismatch(n, kind, p)
		return
	}
	s := d.text()
	n.parse(d, s)
	*as[string](p) = d.keep(s)
}

func (n *spelledTimeNode) encode(e *encoder, p pointer) {
	s := *as[string](p)
	if !e.canonical {
		e.text(s)
		return
	}
	t, _ := parseDateTime(s)
	n.timeNode.encode(e, pointerOf(&t))
}

var isZoneOffset = matcher(`^[+-][0-2]\d:[0-5]\d$`)

// parseDateTime refuses what time.Parse would also take: an hour of one digit, a
// comma for the point and an impossible zone.
func parseDateTime(s string) (time.Time, bool) {
	if len(s) <= len(time.DateTime) || s[13] != ':' || s[len(time.DateTime)] == ',' {
		return time.Time{}, false
	}
	if s[len(time.DateOnly)] == 't' || s[len(s)-1] == 'z' {
		s = strings.ReplaceAll(strings.ReplaceAll(s, "t", "T"), "z", "Z")
	}
	if zone := s[len(s)-6:]; !strings.HasSuffix(s, "Z") && (!isZoneOffset(zone) || zone[1:3] > "23") {
		return time.Time{}, false
	}
	if s[17:19] != "60" {
		t, err := time.Parse(time.RFC3339, s)
		return t, err == nil
	}
	t, err := time.Parse(time.RFC3339, s[:17]+"59"+s[19:])
	hour, minute, _ := t.UTC().Clock()
	return t.Truncate(time.Second).Add(time.Second - 1), err == nil && hour == 23 && minute == 59
}

package report

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/audit"
)

// A Filter picks records. A zero field picks all.
type Filter struct {
	Tools        []string
	Statuses     []string // statuses or error codes
	Trace        string
	Tenant       string
	Conversation string
	Since, Until time.Time // Until is exclusive
	DryRuns      bool
	Mask         string // a keyed mask that the record must hold
}

var errorCode = regexp.MustCompile(`^[A-Z][A-Z0-9_]*$`)

// check refuses a filter that no record could meet.
func (f *Filter) check() error {
	for _, s := range f.Statuses {
		known := slices.Contains([]audit.Status{audit.StatusOK, audit.StatusError, audit.StatusDryRun}, audit.Status(s))
		if !known && (!errorCode.MatchString(s) || s == "OK" || s == "ERROR") {
			return fmt.Errorf("a status is ok, error, dry_run or an error code such as TIMEOUT, not %q", s)
		}
	}
	if !f.Until.IsZero() && !f.Since.Before(f.Until) {
		return fmt.Errorf("the period is empty: %s is not before %s", stamp(f.Since), stamp(f.Until))
	}
	return nil
}

// picks reports whether r meets every condition.
func (f *Filter) picks(r *audit.Record) bool {
	return admits(f.Tools, r.Tool) && (admits(f.Statuses, string(r.Status)) || admits(f.Statuses, r.Error)) &&
		matches(f.Trace, r.TraceID) && matches(f.Tenant, r.Tenant) && matches(f.Conversation, r.Conversation) &&
		f.covers(r.Time) && (!f.DryRuns || r.DryRun) && (f.findsMask(r.Arguments) || f.findsMask(r.Result) || f.findsMask(r.Details))
}

func admits(wanted []string, value string) bool {
	return len(wanted) == 0 || slices.Contains(wanted, value)
}

func matches(wanted, value string) bool { return wanted == "" || wanted == value }

func (f *Filter) covers(t time.Time) bool {
	return !t.Before(f.Since) && (f.Until.IsZero() || t.Before(f.Until))
}

func (f *Filter) findsMask(value []byte) bool { return bytes.Contains(value, []byte(f.Mask)) }

// String describes the filter, and is empty if it picks all.
func (f *Filter) String() string {
	only := ""
	if f.DryRuns {
		only = "dry runs"
	}
	return labelled("tool ", strings.Join(f.Tools, " or "), "status ", strings.Join(f.Statuses, " or "),
		"trace ", f.Trace, "tenant ", f.Tenant, "conversation ", f.Conversation,
		"since ", stamp(f.Since), "until ", stamp(f.Until), "holding ", f.Mask, "", only)
}

// ParseTime reads a time, a date, or a time ago such as 90m or 7d. Without a
// zone it means UTC, in which reports are printed. An empty text is the zero time.
func ParseTime(text string, now time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if t, err := time.Parse(layout, strings.TrimSuffix(text, " UTC")); err == nil {
			return t, nil
		}
	}
	if count, ok := strings.CutSuffix(text, "d"); ok {
		if days, err := strconv.ParseUint(count, 10, 16); err == nil {
			return now.UTC().AddDate(0, 0, -int(days)), nil
		}
	}
	if ago, err := time.ParseDuration(text); err == nil && ago >= 0 {
		return now.Add(-ago), nil
	}
	return time.Time{}, fmt.Errorf("%q is not a time such as 2027-01-31T09:00:00Z, a date such as 2027-01-31, or a time ago such as 90m or 7d", text)
}

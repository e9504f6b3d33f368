package report

import (
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/toolgen-dev/toolgen/internal/testkit/testenv"
	"github.com/toolgen-dev/toolgen/runtime/audit"
)

var noon = time.Date(2027, 1, 31, 12, 0, 0, 0, time.UTC)

func TestPercentilesAreExactAsPrinted(t *testing.T) {
	testenv.SeedRapid()
	rapid.Check(t, func(t *rapid.T) {
		all := rapid.SliceOfN(rapid.Int64Range(0, int64(time.Hour)), 1, 200).Draw(t, "latencies")
		var got tally
		for _, d := range all {
			got.add(&audit.Record{Latency: time.Duration(d)})
		}
		slices.Sort(all)
		for _, p := range []int{50, 95} {
			i := 0
			for (i+1)*100 < len(all)*p {
				i++
			}
			require.Equal(t, latency(time.Duration(all[i])), latency(got.Percentile(p)))
		}
	})
}

func TestEachCallLandsInItsColumnInAnyOrder(t *testing.T) {
	testenv.SeedRapid()
	rapid.Check(t, func(t *rapid.T) {
		offsets := rapid.SliceOfN(rapid.Int64Range(-2e9, 2e9), 1, 50).Draw(t, "seconds")
		var s series
		for _, offset := range offsets {
			s.add(&audit.Record{Time: time.Unix(noon.Unix()+offset, 0)})
		}
		columns, total := s.columns(), 0
		require.LessOrEqual(t, len(columns), maxSteps+1)
		for _, c := range columns {
			want := 0
			for _, offset := range offsets {
				if since := noon.Unix() + offset - c.start.Unix(); 0 <= since && since < s.step() {
					want++
				}
			}
			require.Equal(t, want, c.Calls)
			total += want
		}
		require.Equal(t, len(offsets), total)
	})
}

func TestListingKeepsTheLatest(t *testing.T) {
	l := listing{Limit: 3}
	for _, minute := range []int{5, 1, 9, 2, 7, 3, 0, 8, 4, 6} {
		l.Add(&audit.Record{Time: noon.Add(time.Duration(minute) * time.Minute)})
	}
	var minutes []int
	for _, e := range l.Entries() {
		minutes = append(minutes, e.Time.Minute())
	}
	assert.Equal(t, []int{7, 8, 9}, minutes)
	assert.Equal(t, "the latest 3 of 10 records", l.Count())
}

func TestRecordedTextStaysText(t *testing.T) {
	const hostile = "<img src=x onerror=alert(1)>\"'\x1b[2J\u009b\u202e\n"
	quoted, err := json.Marshal(hostile)
	require.NoError(t, err)
	record := audit.Record{
		Kind: audit.KindCall, Time: noon, Tool: hostile, Effect: hostile, Status: hostile, Error: hostile, Message: hostile, Cause: hostile,
		DryRun: true, Preview: hostile, Tenant: hostile, TraceID: hostile, Violations: []string{hostile}, Repairs: []audit.Repair{{Path: hostile}},
		Arguments: []byte(`{"a":"</dd><script>alert(1)</script>` + "\u009b" + `"}`), Result: quoted, Approval: audit.Approval{By: hostile}, Turn: audit.Turn{Prompt: hostile},
	}
	page := newPage(&Filter{Trace: hostile}, false)
	page.Add(&record)
	var html, text strings.Builder
	require.NoError(t, page.write(&html, "page"))
	require.NoError(t, page.Summary.writeText(&text))
	require.NoError(t, page.Sections[0].writeTimeline(&text))

	assert.Contains(t, html.String(), "&lt;/dd&gt;&lt;script&gt;alert(1)")
	for _, markup := range []string{"<img", "<script", "http:", "https:"} {
		assert.NotContains(t, html.String(), markup)
	}
	assert.Contains(t, text.String(), `\x1b[2J\u009b\u202e\n`)
	assert.False(t, strings.ContainsAny(text.String(), "\x1b\u009b\u202e"))
}

func TestParseTime(t *testing.T) {
	for text, want := range map[string]time.Time{
		"2027-01-31T13:00:00+01:00": noon, "2027-01-31 12:00:00 UTC": noon, "2027-01-31 12:00:00.000": noon, "2027-01-31T12:00": noon,
		"2027-01-31": noon.Add(-12 * time.Hour), "90m": noon.Add(-90 * time.Minute), "7d": noon.AddDate(0, 0, -7),
	} {
		got, err := ParseTime(text, noon)
		require.NoError(t, err)
		assert.True(t, want.Equal(got), "%s gave %s", text, got)
	}
	for _, text := range []string{"01/02/2027", "-7d", "-1h", "7"} {
		_, err := ParseTime(text, noon)
		assert.ErrorContains(t, err, "is not a time")
	}
}

func TestFigures(t *testing.T) {
	assert.Equal(t, []string{"0.0%", "<0.1%", "33.3%", ">99.9%", "100.0%"},
		[]string{percent(0, 0), percent(1, 1e6), percent(1, 3), percent(1e6-1, 1e6), percent(5, 5)})
	assert.Equal(t, "1,234,567", number(1234567))
	assert.Equal(t, []string{"1.23ms", "124s"}, []string{latency(1234567), latency(123567 * time.Millisecond)})
}

func TestProgressIsShownAndCleared(t *testing.T) {
	const line = `{"v":1,"kind":"turn","time":"2027-01-31T12:00:00Z"}` + "\n"
	var stderr strings.Builder
	s := scanner{Report: &Report{Files: []string{"-"}, Stdin: strings.NewReader(strings.Repeat(line, progressEvery)), Warnings: &stderr, Progress: true}}
	require.NoError(t, s.scan(t.Context(), func(*audit.Record) error { return nil }))
	assert.Equal(t, "\r\x1b[K32,767 records\r\x1b[K", stderr.String())
}

func TestADashIsAFilesNameWithoutStdin(t *testing.T) {
	_, err := (&Report{Files: []string{"-"}}).WriteText(t.Context(), io.Discard)
	assert.ErrorIs(t, err, os.ErrNotExist)
}

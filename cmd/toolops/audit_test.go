package main

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/toolgen-dev/toolgen/runtime/audit"
)

const sampleLog = "testdata/audit.jsonl"

const sampleTables = `5 calls, 2027-01-30 09:00:00 UTC to 2027-01-31 14:00:00 UTC

TOOL            CALLS  ERRORS      P50    P95    RETRIES  REPLAYS  DRY RUNS
issue_refund    3      1 (33.3%)   1ms    250ms  0        0        1
(no such tool)  1      1 (100.0%)  9µs    9µs    0        0        0
get_order       1      0 (0.0%)    412ms  412ms  2        0        0

TOOL            ERROR              CALLS
issue_refund    INVALID_ARGUMENTS  1
(no such tool)  UNKNOWN_TOOL       1

TOOL            MOST OFTEN WRONG   CALLS
issue_refund    /items/*/quantity  1
(no such tool)  getOrder           1
get_order       /limit (repaired)  1
`

func runAudit(t *testing.T, stdin string, args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = run(t.Context(), append([]string{"audit"}, args...), strings.NewReader(stdin), &out, &errs)
	return status, out.String(), errs.String()
}

func readSample(t *testing.T) string {
	text, err := os.ReadFile(sampleLog)
	require.NoError(t, err)
	return string(text)
}

func TestAuditTablesHoweverTheLogWasSaved(t *testing.T) {
	sample := readSample(t)
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = zipper.Write([]byte(sample))
	require.NoError(t, zipper.Close())
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	require.NoError(t, err)

	for name, content := range map[string]string{"plain": sample, "log.gz": zipped.String(), "utf16": wide, "crlf": "\uFEFF" + strings.ReplaceAll(sample, "\n", "\r\n")} {
		path := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		status, stdout, stderr := runAudit(t, "", path)
		assert.Zero(t, status, stderr)
		assert.Equal(t, sampleTables, stdout, name)
	}
}

func TestAuditReportsDamageAndReadsTheRest(t *testing.T) {
	status, stdout, stderr := runAudit(t, readSample(t)+`{"v":1,"kind":"ca`, "-")
	assert.Zero(t, status)
	assert.Equal(t, sampleTables, stdout)
	assert.Equal(t, "-:7: skipped: the last line is torn\n", stderr)

	status, stdout, stderr = runAudit(t, strings.Repeat("noise\n", 50)+readSample(t), "-")
	assert.Equal(t, 1, status)
	assert.Equal(t, sampleTables, stdout)
	assert.Contains(t, stderr, "-:10: skipped: it is not one JSON object\n50 lines skipped in all\n")
}

func TestAuditListings(t *testing.T) {
	_, stdout, _ := runAudit(t, "", sampleLog, "--trace", "t1")
	assert.Equal(t, `2027-01-31 12:00:00.000  +0.000s  issue_refund  INVALID_ARGUMENTS, 20µs
    wrong      /items/0/quantity, /items/12/quantity
    context    trace t1

2027-01-31 12:00:01.500  +1.500s  issue_refund  ok, 250ms
    arguments  {"amount_cents":700}
    result     {"refund_id":"re_1"}
    context    trace t1

2027-01-31 12:00:03.000  +3.000s  turn  prompt of 1,200 bytes, response of 48 bytes
    context    trace t1

Shown: 3 records. Times are UTC.
`, stdout)

	_, stdout, _ = runAudit(t, "", sampleLog, "--dry-runs")
	assert.Equal(t, `2027-01-30 09:00:00.000  issue_refund  dry_run, 1ms
    preview    Would refund €5.00.
    arguments  {"amount_cents":500,"reason":"[pii]"}
    context    tenant acme

`, stdout)
}

func TestAuditFilters(t *testing.T) {
	const key = "a secret of sixteen bytes"
	t.Setenv(maskKeyVariable, key)
	log := strings.Replace(readSample(t), "[pii]", audit.Mask([]byte(key), "broken"), 1)
	for args, want := range map[string]string{
		"--tool issue_refund,get_order":   "4 calls",
		"--status error":                  "2 calls",
		"--status UNKNOWN_TOOL,ok":        "3 calls",
		"--tenant acme":                   "1 call,",
		"--since 2027-01-31T13:00":        "2 calls",
		"--until 2027-01-31T13:00":        "3 calls",
		"--pii broken":                    "1 call,",
		"--tool get_order --status error": "No record fits the filter (tool get_order, status error), of 6 read.",
	} {
		status, stdout, _ := runAudit(t, log, append(strings.Fields(args), "-")...)
		assert.Zero(t, status)
		assert.True(t, strings.HasPrefix(stdout, want), "%s gave %s", args, stdout)
	}
}

func TestAuditPage(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report.html")
	for range 2 {
		status, _, stderr := runAudit(t, "", sampleLog, "--html", path)
		require.Zero(t, status, stderr)
	}
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	for _, want := range []string{"Calls and errors per hour", "33.3%", "/items/*/quantity", "Would refund €5.00."} {
		assert.Contains(t, string(page), want)
	}
}

func TestAuditMisuse(t *testing.T) {
	newHome(t)
	t.Setenv(maskKeyVariable, "")
	other := filepath.Join(t.TempDir(), "other.jsonl")
	require.NoError(t, os.WriteFile(other, []byte(readSample(t)), 0o600))
	for want, args := range map[string][]string{
		"name an audit log":      {},
		"missing.jsonl":          {"missing.jsonl"},
		"no line holds an audit": {"audit.go"},
		`not "failed"`:           {sampleLog, "--status", "failed"},
		"--since":                {sampleLog, "--since", "yesterday"},
		"the period is empty":    {sampleLog, "--since", "1d", "--until", "2d"},
		maskKeyVariable:          {sampleLog, "--pii", "x"},
		"it is not overwritten":  {"--html", other, sampleLog},
	} {
		status, stdout, stderr := runAudit(t, "", args...)
		assert.Equal(t, 2, status)
		assert.Empty(t, stdout)
		assert.Contains(t, stderr, want)
	}
}

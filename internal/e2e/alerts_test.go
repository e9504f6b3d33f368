package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	exporter "go.opentelemetry.io/otel/exporters/prometheus"
	"go.opentelemetry.io/otel/sdk/metric"

	"github.com/toolgen-dev/toolgen/gen"
	"github.com/toolgen-dev/toolgen/internal/testkit/testdefs"
	"github.com/toolgen-dev/toolgen/internal/testkit/testenv"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/audit"
	"github.com/toolgen-dev/toolgen/runtime/codec"
	"github.com/toolgen-dev/toolgen/runtime/otel"
)

const minutes = 30

// scrapes plays half an hour of traffic through the real observer and exporter,
// and returns each series' value at every minute.
func scrapes(t *testing.T, traffic func(minute int) []audit.Record) map[string][]string {
	registry := prometheus.NewRegistry()
	reader, err := exporter.New(exporter.WithRegisterer(registry))
	require.NoError(t, err)
	observer, err := otel.New(otel.Options{MeterProvider: metric.NewMeterProvider(metric.WithReader(reader))})
	require.NoError(t, err)
	refund := runtime.Declaration[struct{}, struct{}]{Spec: runtime.Spec{Name: "issue.refund"}, Input: codec.Empty[struct{}]()}
	observer.Prepare([]runtime.Tool{refund.Bind(nil, nil)})

	series := map[string][]string{}
	for minute := range minutes {
		for _, record := range traffic(minute) {
			record.Kind, record.Effect = audit.KindCall, "read"
			require.NoError(t, observer.Observe(t.Context(), record))
		}
		page := httptest.NewRecorder()
		promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(page, httptest.NewRequestWithContext(t.Context(), "GET", "/metrics", nil))
		for line := range strings.Lines(page.Body.String()) {
			if cut := strings.LastIndex(line, "} "); cut > 0 && line[0] != '#' {
				name := line[:cut+1]
				for len(series[name]) < minute {
					series[name] = append(series[name], "_")
				}
				series[name] = append(series[name], strings.TrimSpace(line[cut+1:]))
			}
		}
	}
	return series
}

func traffic(minute int) []audit.Record {
	var records []audit.Record
	for i := range 20 {
		// Just inside its objective, in the same bucket, and often called wrongly.
		healthy := audit.Record{Tool: "get_healthy", Latency: 290 * time.Millisecond}
		slow := audit.Record{Tool: "get_slow", Latency: 5 * time.Millisecond}
		failing := audit.Record{Tool: "get_failing", Attempts: 1}
		if i < 2 {
			healthy.Error = runtime.CodeInvalidArguments
			slow.Latency = time.Second
			failing.Error, failing.Retryable = runtime.CodeToolFailed, true
		}
		records = append(records, healthy, slow, failing, audit.Record{Tool: "get_report", Latency: 5 * time.Minute})
	}
	if minute == 20 {
		records = append(records, audit.Record{Tool: "issue.refund", Error: runtime.CodeOutcomeUnknown})
	}
	return records
}

func TestAlertsFireOnTheExportersMetrics(t *testing.T) {
	if _, err := exec.LookPath("promtool"); err != nil {
		testenv.Skip(t, "promtool is not installed")
	}
	files, err := gen.Generate(testdefs.Load(t, `
		for name in ["get_healthy", "get_slow", "get_failing"] {
			tools: (name): {effect: "read", slo: {p95: "300ms", error_rate: 0.01}}
		}
		tools: get_report: {effect: "read", slo: p95: "2m"}
		tools: "issue.refund": {effect: "non_idempotent_write", identity: "all"}`), gen.Options{})
	require.NoError(t, err)

	type object = map[string]any
	var inputs []object
	for name, values := range scrapes(t, traffic) {
		inputs = append(inputs, object{"series": name, "values": strings.Join(values, " ")})
	}
	firing := func(tool, severity, summary string) object {
		return object{"exp_labels": object{"gen_ai_tool_name": tool, "severity": severity}, "exp_annotations": object{"summary": summary}}
	}
	expect := func(minute int, alert string, firing ...object) object {
		return object{"eval_time": fmt.Sprint(minute, "m"), "alertname": alert, "exp_alerts": firing}
	}
	test, err := json.Marshal(object{"rule_files": []string{"alerts.yml"}, "tests": []object{{
		"interval": "1m", "input_series": inputs,
		"alert_rule_test": []object{
			expect(5, "ToolLatencyHigh"),
			expect(5, "ToolErrorRateHigh"),
			expect(19, "ToolOutcomeUnknown"),
			expect(21, "ToolOutcomeUnknown",
				firing("issue.refund", "critical", "A call to issue.refund may or may not have taken effect. Find it with toolops list, and settle it.")),
			expect(25, "ToolLatencyHigh",
				firing("get_slow", "warning", "Over 5% of calls to get_slow take longer than 320ms, and its p95 objective is 300ms."),
				firing("get_report", "warning", "Over 5% of calls to get_report take longer than 1m21.92s, and its p95 objective is 2m0s.")),
			expect(25, "ToolErrorRateHigh",
				firing("get_failing", "warning", "10% of calls to get_failing fail, and its objective is 1%.")),
		},
	}}})
	require.NoError(t, err)

	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "alerts.yml"), files["alerts.yml"], 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "test.yml"), test, 0o644))
	for _, args := range [][]string{{"check", "rules", "--lint-fatal", "alerts.yml"}, {"test", "rules", "test.yml"}} {
		cmd := exec.CommandContext(t.Context(), "promtool", args...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		assert.NoError(t, err, string(out))
	}
}

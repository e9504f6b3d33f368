//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/toolgen-dev/toolgen/example/bench/calls/orders"
	"github.com/toolgen-dev/toolgen/runtime"
)

// The same refund-sized operation in CUE and in OpenAPI. Each @ becomes its number.
const (
	cueTool = `
// Give money back on a completed order of shop @.
tools: issue_refund_@: {
	effect: "non_idempotent_write"
	identity: ["order_id", "amount_cents"]
	input: {
		// The order to refund.
		order_id!: =~"^ord_[a-z0-9]{12}$"
		// How much to give back, in cents.
		amount_cents!: int & >=1
		// Why, in the customer's words.
		reason?: strings.MaxRunes(500)
	}
	output: {
		// The new refund's id.
		refund_id!: string
	}
	// No order has this id.
	errors: ORDER_NOT_FOUND: {}
}
`
	openAPIOperation = `"/refunds/@": {"post": {
	"operationId": "issueRefund@",
	"description": "Give money back on a completed order of shop @.",
	"requestBody": {"required": true, "content": {"application/json": {"schema": {
		"type": "object", "additionalProperties": false, "required": ["order_id", "amount_cents", "idempotency_key"],
		"properties": {
			"order_id": {"type": "string", "pattern": "^ord_[a-z0-9]{12}$", "description": "The order to refund."},
			"amount_cents": {"type": "integer", "minimum": 1, "description": "How much to give back, in cents."},
			"idempotency_key": {"type": "string"},
			"reason": {"type": "string", "maxLength": 500, "description": "Why, in the customer's words."}}}}}},
	"responses": {"200": {"description": "ok", "content": {"application/json": {"schema": {
		"type": "object", "required": ["refund_id"],
		"properties": {"refund_id": {"type": "string", "description": "The new refund's id."}}}}}}}}}`
)

const recordsPerTool = 100

func (w workshop) writeInputs(tools int) error {
	repeat := func(template, separator string) string {
		copies := make([]string, tools)
		for i := range copies {
			copies[i] = strings.ReplaceAll(template, "@", fmt.Sprint(i))
		}
		return strings.Join(copies, separator)
	}
	write := func(name, content string) error {
		path := w.path(fmt.Sprintf(name, tools))
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
	}
	cue := "package tools\n\nimport \"strings\"\n" + repeat(cueTool, "")
	records, err := auditRecords(tools * recordsPerTool)
	err = errors.Join(err,
		write("cue%d/tools.cue", cue),
		write("old%d/tools.cue", strings.ReplaceAll(cue, "500", "400")),
		write("openapi%d.json", `{"openapi": "3.0.3", "info": {"title": "tools", "version": "1"}, "paths": {`+repeat(openAPIOperation, ",")+`}}`),
		write("audit%d.jsonl", records),
	)
	list, listErr := exec.Command(w.path("toolgen"), "schema", "--for", "mcp", w.path(fmt.Sprint("cue", tools))).Output()
	return errors.Join(err, listErr, write("list%d.json", string(list)))
}

// auditRecords makes n calls, of which one in ten is refused.
func auditRecords(n int) (string, error) {
	var records bytes.Buffer
	reg, err := runtime.New(runtime.WithTools(orders.Tools(orders.Shop{})), runtime.WithAudit(&records))
	for i := 0; err == nil && i < n; i++ {
		arguments := fmt.Appendf(nil, `{"order_id":"ord_%012d","amount_cents":%d,"idempotency_key":"k%d"}`, i, i%10, i)
		reg.Call(context.Background(), runtime.Call{Name: "quote_refund", Arguments: arguments})
	}
	return records.String(), err
}

package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolgen-dev/toolgen/internal/display"
	"github.com/toolgen-dev/toolgen/runtime"
)

const (
	approvalInput = "approval"
	approveField  = "approve"
)

// The form's field is required and has no default, since some clients accept by
// themselves a form that needs nothing filled in.
var approvalForm = json.RawMessage(`{"type":"object","required":["` + approveField + `"],"properties":{"` + approveField + `":{
	"type":"boolean","title":"Approve this call","description":"Set this to let the call run once."}}}`)

func (s *server) mayAsk(c *toolCall) bool {
	capabilities := c.request.ClientCapabilities()
	if s.options.OperatorApproval || capabilities == nil || capabilities.Elicitation == nil {
		return false
	}
	// A client that names no mode takes forms.
	return capabilities.Elicitation.Form != nil || capabilities.Elicitation.URL == nil
}

// seekApproval asks the client's user, and acts on the answer. The newest
// revision asks by ending the call, and the client sends it again with the answer.
//
// The state that travels through the client is the request's id. It needs no
// signature, as it is only compared with the id that the store has just given
// for this tenant, tool and arguments, and the store spends an approval once.
func (c *toolCall) seekApproval(ctx context.Context, waiting runtime.Result, approval runtime.ApprovalRequest) *sdk.CallToolResult {
	form := &sdk.ElicitParams{Mode: "form", Message: describe(approval), RequestedSchema: approvalForm}
	var answer *sdk.ElicitResult
	switch {
	case c.request.ProtocolVersion() < firstWithoutSessions:
		answer = c.elicit(ctx, form)
	case c.request.Params.RequestState == approval.ID:
		answer, _ = c.request.Params.InputResponses[approvalInput].(*sdk.ElicitResult)
	default:
		return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{approvalInput: form}, RequestState: approval.ID}
	}

	var err error
	by := c.Tenant + " (over MCP)"
	switch {
	case answer != nil && answer.Action == "accept" && answer.Content[approveField] == true:
		err = c.reg.Decide(ctx, approval.ID, runtime.Approved(by))
	case answer != nil && answer.Action == "decline":
		err = c.reg.Decide(ctx, approval.ID, runtime.Denied(by, "The user declined."))
	default:
		return c.result(waiting) // it stays parked for an operator
	}
	// If someone else decided first, that decision stands. A request that has
	// expired meanwhile gives way to a new one.
	res := c.reg.Call(ctx, c.Call)
	if still, _ := res.Approval(); err != nil && still.ID == approval.ID {
		return c.refuse(ctx, runtime.CodeStoreUnavailable, "The user's answer could not be recorded, and nothing was changed.")
	}
	return c.result(res)
}

// elicit asks while the call waits. It returns nil if the client answers with an
// error or with what the form does not admit, or goes away.
func (c *toolCall) elicit(ctx context.Context, form *sdk.ElicitParams) *sdk.ElicitResult {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stop := context.AfterFunc(originOf(ctx).ctx, cancel)
	defer stop()
	answer, err := c.request.Session.Elicit(ctx, form)
	if err != nil {
		return nil
	}
	return answer
}

// describe spells out whatever in a model's text could hide or reorder the rest.
func describe(approval runtime.ApprovalRequest) string {
	var arguments bytes.Buffer
	_ = json.Indent(&arguments, approval.Arguments, "", "  ") // they have been validated
	text := fmt.Sprintf("Allow %s with these arguments?\n\n%s\n\n%s", approval.Tool, &arguments, approval.Preview)
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i, line := range lines {
		lines[i] = display.Clean(line)
	}
	return strings.Join(lines, "\n")
}

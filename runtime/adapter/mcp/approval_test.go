package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/testkit/bank"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/adapter/mcp"
)

var approving = map[string]any{"approve": true}

// answering is a client whose user always gives the same answer.
func answering(action string) (options *sdk.ClientOptions, asked chan string) {
	asked = make(chan string, 10)
	return &sdk.ClientOptions{ElicitationHandler: func(_ context.Context, r *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
		asked <- r.Params.Message
		return &sdk.ElicitResult{Action: action, Content: approving}, nil
	}}, asked
}

func TestApprovalByElicitation(t *testing.T) {
	transports := map[string]func(*testing.T, *bank.Bank) sdk.Transport{
		"pipe": func(t *testing.T, b *bank.Bank) sdk.Transport { return pipe(t, b.Registry, asOwner) },
		"http": func(t *testing.T, b *bank.Bank) sdk.Transport { return as("owner", listen(t, b, byKey)) },
	}
	for name, transport := range transports {
		for _, revision := range []string{newest, older} {
			t.Run(name+" "+revision, func(t *testing.T) {
				for action, want := range map[string]string{"decline": runtime.CodeApprovalDenied, "cancel": runtime.CodeApprovalRequired} {
					b := bank.Open(t)
					options, _ := answering(action)
					assert.Equal(t, want, connect(t, transport(t, b), revision, options).call("close_account", closing, nil))
					assert.Empty(t, b.Ledger())
				}

				b := bank.Open(t)
				options, asked := answering("accept")
				c := connect(t, transport(t, b), revision, options)
				assert.Equal(t, `{"status":"ok","result":{}}`, c.call("close_account", closing, nil))
				assert.Equal(t, `{"status":"ok","replayed":true,"result":{}}`, c.call("close_account", closing, nil))
				assert.Equal(t, []string{"owner closed 7"}, b.Ledger())
				require.Len(t, asked, 1)
				assert.Regexp(t, `(?s)close_account.*"account": 7.*Would close account 7\.`, <-asked)
			})
		}
	}
}

func TestApprovalWaitsForAnOperator(t *testing.T) {
	accepting, _ := answering("accept")
	onlyURLs, _ := answering("accept")
	onlyURLs.Capabilities = &sdk.ClientCapabilities{Elicitation: &sdk.ElicitationCapabilities{URL: &sdk.URLElicitationCapabilities{}}}
	for name, c := range map[string]struct {
		server mcp.Options
		client *sdk.ClientOptions
	}{
		"the client cannot ask":   {asOwner, nil},
		"the client has no forms": {asOwner, onlyURLs},
		"the server will not ask": {mcp.Options{OperatorApproval: true}, accepting},
	} {
		t.Run(name, func(t *testing.T) {
			b := bank.Open(t)
			assert.Equal(t, runtime.CodeApprovalRequired, connect(t, pipe(t, b.Registry, c.server), newest, c.client).call("close_account", closing, nil))
			waiting, err := b.Waiting(t.Context())
			require.NoError(t, err)
			require.NoError(t, b.Approve(t.Context(), waiting[0].ID, "on-call"))
			assert.Equal(t, `{"status":"ok","result":{}}`, connect(t, pipe(t, b.Registry, c.server), newest, c.client).call("close_account", closing, nil))
		})
	}
}

func TestAnAnswerCountsOnlyForItsQuestion(t *testing.T) {
	b := bank.Open(t)
	url := listen(t, b, byKey)
	options, _ := answering("accept")
	options.MultiRoundTrip = &sdk.MultiRoundTripOptions{Disabled: true}
	owner, other := connect(t, as("owner", url), newest, options), connect(t, as("other", url), newest, options)
	state := owner.result("close_account", closing, nil).RequestState

	accept := func(c client, arguments, state string) *sdk.CallToolResult {
		result, err := c.CallTool(t.Context(), &sdk.CallToolParams{
			Name: "close_account", Arguments: json.RawMessage(arguments),
			RequestState: state, InputResponses: sdk.InputResponseMap{"approval": &sdk.ElicitResult{Action: "accept", Content: approving}},
		})
		require.NoError(t, err)
		return result
	}
	assert.True(t, accept(owner, closing, "").NeedsInput(), "without state")
	assert.True(t, accept(owner, `{"account":8,"idempotency_key":"d"}`, state).NeedsInput(), "other arguments")
	assert.True(t, accept(other, closing, state).NeedsInput(), "another tenant")
	assert.Empty(t, b.Ledger())

	accept(owner, closing, state)
	duplicate := accept(owner, `{"account":7,"idempotency_key":"e"}`, state).Content[0].(*sdk.TextContent).Text
	repeatKey := jsontree.MustParse(duplicate).Get("details").Get("repeat_key").String()
	assert.True(t, accept(owner, `{"account":7,"idempotency_key":`+repeatKey+`}`, state).NeedsInput(), "an answer that is spent")
	assert.Equal(t, []string{"owner closed 7"}, b.Ledger())
}

func TestOnlyAPersonsYesApproves(t *testing.T) {
	answers := map[string]func() (*sdk.ElicitResult, error){
		"accepted unseen": func() (*sdk.ElicitResult, error) { return &sdk.ElicitResult{Action: "accept"}, nil },
		"left unticked": func() (*sdk.ElicitResult, error) {
			return &sdk.ElicitResult{Action: "accept", Content: map[string]any{"approve": false}}, nil
		},
		"an unknown action": func() (*sdk.ElicitResult, error) { return &sdk.ElicitResult{Action: "maybe", Content: approving}, nil },
		"an error":          func() (*sdk.ElicitResult, error) { return nil, errors.New("no window to show it in") },
	}
	for name, answer := range answers {
		for _, revision := range []string{older, newest} {
			if revision == newest && name == "an error" {
				continue // such a client keeps its error, and sends nothing
			}
			b := bank.Open(t)
			options := &sdk.ClientOptions{ElicitationHandler: func(_ context.Context, r *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
				form, err := json.Marshal(r.Params.RequestedSchema)
				assert.NoError(t, err)
				assert.Contains(t, string(form), `"required":["approve"]`)
				assert.NotContains(t, string(form), `"default"`)
				return answer()
			}}
			c := connect(t, pipe(t, b.Registry, asOwner), revision, options)
			assert.Equal(t, runtime.CodeApprovalRequired, c.call("close_account", closing, nil), "%s in %s", name, revision)
			assert.Empty(t, b.Ledger())
			waiting, err := b.Waiting(t.Context())
			require.NoError(t, err)
			assert.Len(t, waiting, 1)
		}
	}
}

func TestAnAnswerToAnExpiredFormIsNoFaultOfTheStore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := bank.Open(t)
		delays := []time.Duration{25 * time.Hour, 0}
		c := connect(t, pipe(t, b.Registry, asOwner), older, &sdk.ClientOptions{ElicitationHandler: func(context.Context, *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			time.Sleep(delays[0])
			delays = delays[1:]
			return &sdk.ElicitResult{Action: "accept", Content: approving}, nil
		}})
		assert.Equal(t, runtime.CodeApprovalRequired, c.call("close_account", closing, nil))
		assert.Empty(t, b.Ledger())
		assert.Equal(t, `{"status":"ok","result":{}}`, c.call("close_account", closing, nil))
		require.NoError(t, b.Shutdown(t.Context()))
	})
}

package eino_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/testkit/bank"
	"github.com/toolgen-dev/toolgen/internal/testkit/kit"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/adapter/eino"
	"github.com/toolgen-dev/toolgen/runtime/dialect"
	"github.com/toolgen-dev/toolgen/runtime/loop"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

type call = schema.FunctionCall

var (
	balance = call{Name: "get_balance", Arguments: `{"account":1}`}
	closing = call{Name: "close_account", Arguments: `{"account":7,"idempotency_key":"c"}`}
)

func send(to int) call {
	return call{Name: "send_money", Arguments: fmt.Sprintf(`{"to":%d,"cents":5,"idempotency_key":"k%[1]d"}`, to)}
}

func turn(calls ...call) *schema.Message {
	message := schema.AssistantMessage("", nil)
	for i, c := range calls {
		message.ToolCalls = append(message.ToolCalls, schema.ToolCall{ID: strconv.Itoa(i), Function: c})
	}
	return message
}

func asOwner(t *testing.T) context.Context {
	return eino.WithCaller(t.Context(), runtime.Call{Tenant: "owner", Conversation: "chat"})
}

func configOf(t *testing.T, reg *runtime.Registry) compose.ToolsNodeConfig {
	tools, err := eino.New(reg, dialect.OpenAIChat)
	require.NoError(t, err)
	return tools.Config()
}

func invoke(ctx context.Context, config compose.ToolsNodeConfig, calls ...call) ([]*schema.Message, error) {
	node, err := compose.NewToolNode(ctx, &config)
	if err != nil {
		return nil, err
	}
	return node.Invoke(ctx, turn(calls...))
}

// results returns each tool message's result, or else its error's code.
func results(messages []*schema.Message) (all []string) {
	for _, message := range messages {
		if message.Role != schema.Tool {
			continue
		}
		reply := jsontree.MustParse(message.Content)
		if reply.Has("error") {
			all = append(all, reply.Get("error").Str())
		} else {
			all = append(all, reply.Get("result").String())
		}
	}
	return all
}

func TestWritesKeepTheirOrderAndReadsOverlap(t *testing.T) {
	for range 20 {
		b := bank.Open(t)
		var both sync.WaitGroup
		both.Add(2)
		b.BeforeRead = func(context.Context) {
			if len(b.Ledger()) == 0 {
				both.Done()
				both.Wait()
			}
		}
		messages, err := invoke(asOwner(t), configOf(t, b.Registry), balance, balance, send(3), balance, send(2), send(1), call{Name: "getBalance"}, balance)
		require.NoError(t, err)
		assert.Equal(t, []string{"owner sent 5 to 3", "owner sent 5 to 2", "owner sent 5 to 1"}, b.Ledger())
		assert.Equal(t, []string{
			`{"account":1,"cents":0}`, `{"account":1,"cents":0}`, `{"receipt":1}`, `{"account":1,"cents":1}`,
			`{"receipt":2}`, `{"receipt":3}`, runtime.CodeUnknownTool, `{"account":1,"cents":3}`,
		}, results(messages))
	}
}

func TestNothingStartsAfterAnUnknownWriteThatMayBeResent(t *testing.T) {
	b := bank.Open(t, runtime.WithLogger(slog.New(slog.DiscardHandler)))
	b.BeforeWrite = func(ctx context.Context) {
		_, err := runtime.Resendable(ctx, time.Hour)
		assert.NoError(t, err)
	}
	messages, err := invoke(asOwner(t), configOf(t, b.Registry), send(bank.Remote), balance, send(2), send(3))
	require.NoError(t, err)
	assert.Equal(t, []string{runtime.CodeOutcomeUnknown, loop.CodeSkipped, loop.CodeSkipped, loop.CodeSkipped}, results(messages))
}

func TestANodeThatCannotKeepOrderRunsNothing(t *testing.T) {
	b := bank.Open(t)
	config := configOf(t, b.Registry)
	_, err := invoke(t.Context(), config, send(1))
	require.ErrorContains(t, err, "must come from WithCaller")
	_, err = invoke(asOwner(t), compose.ToolsNodeConfig{Tools: config.Tools}, send(1))
	require.ErrorContains(t, err, "made from Tools.Config")

	config.Tools = config.Tools[:1]
	messages, err := invoke(asOwner(t), config, send(1))
	require.NoError(t, err)
	assert.Equal(t, []string{runtime.CodeUnknownTool}, results(messages))
	assert.Empty(t, b.Ledger())
}

// A script is a chat model that plays fixed turns, and keeps the last history that it saw.
type script struct {
	turns []*schema.Message
	saw   []*schema.Message
}

func (s *script) Generate(_ context.Context, history []*schema.Message, _ ...model.Option) (*schema.Message, error) {
	s.saw = history
	if len(s.turns) == 0 {
		return schema.AssistantMessage("Done.", nil), nil
	}
	next := s.turns[0]
	s.turns = s.turns[1:]
	return next, nil
}

func (s *script) Stream(ctx context.Context, history []*schema.Message, _ ...model.Option) (*schema.StreamReader[*schema.Message], error) {
	message, err := s.Generate(ctx, history)
	return schema.StreamReaderFromArray([]*schema.Message{message}), err
}

func (s *script) WithTools([]*schema.ToolInfo) (model.ToolCallingChatModel, error) { return s, nil }

type checkpoints map[string][]byte

func (c checkpoints) Get(_ context.Context, id string) ([]byte, bool, error) {
	return c[id], c[id] != nil, nil
}

func (c checkpoints) Set(_ context.Context, id string, data []byte) error {
	c[id] = data
	return nil
}

// A host makes everything anew, as another process would, starts or resumes a
// run, and returns what interrupted it.
type host func(t *testing.T, config compose.ToolsNodeConfig, chat *script, saved checkpoints) []*compose.InterruptCtx

func adkHost(streaming bool) host {
	return func(t *testing.T, config compose.ToolsNodeConfig, chat *script, saved checkpoints) (interrupts []*compose.InterruptCtx) {
		ctx := asOwner(t)
		agent, err := adk.NewChatModelAgent(ctx, &adk.ChatModelAgentConfig{Name: "teller", Description: "Banks.", Model: chat, ToolsConfig: adk.ToolsConfig{ToolsNodeConfig: config}})
		require.NoError(t, err)
		runner := adk.NewRunner(ctx, adk.RunnerConfig{Agent: agent, CheckPointStore: saved, EnableStreaming: streaming})
		var events *adk.AsyncIterator[*adk.AgentEvent]
		if len(saved) == 0 {
			events = runner.Query(ctx, "Close it.", adk.WithCheckPointID("1"))
		} else {
			events, err = runner.Resume(ctx, "1")
			require.NoError(t, err)
		}
		for event, ok := events.Next(); ok; event, ok = events.Next() {
			require.NoError(t, event.Err)
			if event.Action != nil && event.Action.Interrupted != nil {
				interrupts = event.Action.Interrupted.InterruptContexts
			}
		}
		return interrupts
	}
}

func reactHost(t *testing.T, config compose.ToolsNodeConfig, chat *script, saved checkpoints) []*compose.InterruptCtx {
	ctx := asOwner(t)
	agent, err := react.NewAgent(ctx, &react.AgentConfig{ToolCallingModel: chat, ToolsConfig: config})
	require.NoError(t, err)
	graph, options := agent.ExportGraph()
	runnable, err := compose.NewChain[[]*schema.Message, *schema.Message]().AppendGraph(graph, options...).Compile(ctx, compose.WithCheckPointStore(saved))
	require.NoError(t, err)
	_, err = runnable.Invoke(ctx, []*schema.Message{schema.UserMessage("Close it.")}, compose.WithCheckPointID("1"))
	if info, interrupted := compose.ExtractInterruptInfo(err); interrupted {
		return info.InterruptContexts
	}
	require.NoError(t, err)
	return nil
}

func sequentialHost(t *testing.T, config compose.ToolsNodeConfig, chat *script, saved checkpoints) []*compose.InterruptCtx {
	config.ExecuteSequentially = true
	return reactHost(t, config, chat, saved)
}

func TestNothingFollowsAnEscalationUntilItIsDecided(t *testing.T) {
	for name, run := range map[string]host{"adk": adkHost(false), "adk streaming": adkHost(true), "react": reactHost, "sequential": sequentialHost} {
		for _, approved := range []bool{true, false} {
			t.Run(fmt.Sprint(name, " approved ", approved), func(t *testing.T) {
				b, saved := bank.Open(t), checkpoints{}
				chat := &script{turns: []*schema.Message{turn(send(1), closing, send(2), balance), turn(send(3))}}
				reply := eino.Escalation(run(t, configOf(t, b.Registry), chat, saved))
				require.NotNil(t, reply)
				again := eino.Escalation(run(t, configOf(t, b.Registry), chat, saved))
				assert.Equal(t, reply.Approval.ID, again.Approval.ID, "a resumption approves nothing")
				assert.Equal(t, []string{"owner sent 5 to 1"}, b.Ledger())

				ledger := []string{"owner sent 5 to 1", "owner closed 7", "owner sent 5 to 2", "owner sent 5 to 3"}
				heard := []string{`{"receipt":1}`, `{}`, `{"receipt":3}`, `{"account":1,"cents":3}`, `{"receipt":4}`}
				if approved {
					require.NoError(t, b.Approve(t.Context(), reply.Approval.ID, "manager"))
				} else {
					require.NoError(t, b.Deny(t.Context(), reply.Approval.ID, "manager", "no"))
					ledger = []string{"owner sent 5 to 1", "owner sent 5 to 3"}
					heard = []string{`{"receipt":1}`, runtime.CodeApprovalDenied, loop.CodeSkipped, loop.CodeSkipped, `{"receipt":2}`}
				}
				assert.Empty(t, run(t, configOf(t, b.Registry), chat, saved))
				assert.Equal(t, ledger, b.Ledger())
				assert.Equal(t, heard, results(chat.saw))
			})
		}
	}
}

func TestEinoHoldsEachSchemaWhole(t *testing.T) {
	reg, err := runtime.New(runtime.WithTools(kit.Tools(kit.Echo)), runtime.WithStore(store.NewMemory()))
	require.NoError(t, err)
	for i, tool := range configOf(t, reg).Tools {
		list, err := dialect.Render(dialect.OpenAIChat, []json.RawMessage{reg.Tools()[i].Definition()}, false)
		require.NoError(t, err)
		info, err := tool.Info(t.Context())
		require.NoError(t, err)
		parameters, err := info.ToJSONSchema()
		require.NoError(t, err)
		sent, err := json.Marshal(parameters)
		require.NoError(t, err)
		assert.JSONEq(t, string(list.Tools[0].Parameters), string(sent))
	}
}

func TestCallsThatShareAnIDAreNotResumedAsEachOther(t *testing.T) {
	another := call{Name: closing.Name, Arguments: `{"account":8,"idempotency_key":"d"}`}
	for _, c := range []struct {
		calls []call
		fails bool
	}{
		{[]call{send(1), closing}, true}, // eino would answer the second with the first's result
		{[]call{closing, another}, true}, // and give each the same state
		{[]call{send(1), send(2), balance}, false},
	} {
		message := turn(c.calls...)
		for i := range message.ToolCalls {
			message.ToolCalls[i].ID = "same"
		}
		config := configOf(t, bank.Open(t).Registry)
		node, err := compose.NewToolNode(t.Context(), &config)
		require.NoError(t, err)
		_, err = node.Invoke(asOwner(t), message)
		assert.Equal(t, c.fails, err != nil && strings.Contains(err.Error(), `share the id "same"`), "%v: %v", c.calls, err)
	}
}

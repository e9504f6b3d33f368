package openai_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/toolgen-dev/toolgen/internal/testkit/kit"
	"github.com/toolgen-dev/toolgen/runtime/adapter/openai"
	"github.com/toolgen-dev/toolgen/runtime/store"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/testkit/adaptertest"
	"github.com/toolgen-dev/toolgen/internal/testkit/bank"
	"github.com/toolgen-dev/toolgen/internal/testkit/providertest"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/loop"
	"github.com/toolgen-dev/toolgen/runtime/search"
)

type (
	session = adaptertest.Session
	turn    = providertest.Turn
)

var done = turn{Text: "Done."}

const payment = `{"name":"send_money","arguments":"{\"to\":2, \"cents\":5,\"idempotency_key\":\"a\"}"}`

func completion(finishReason, message string) turn {
	return turn{Raw: `{"choices":[{"finish_reason":` + finishReason + `,"message":` + message + `}]}`}
}

func response(items ...string) turn {
	return turn{Raw: `{"status":"completed","output":[` + strings.Join(items, ",") + `]}`}
}

func message(id, phase, text string) string {
	return fmt.Sprintf(`{"type":"message","role":"assistant","id":%q,"phase":%q,"content":[{"type":"output_text","text":%q}]}`, id, phase, text)
}

func TestWhatAServerPutOnItsMessageGoesBack(t *testing.T) {
	const whole = `{"role":"assistant","content":"","reasoning_content":"Let me see 1234\ud83d\ude00","novel":{"n":72057594037927937},
		"tool_calls":[{"type":"function","id":"a","function":` + payment + `,"extra_content":{"google":{"thought_signature":"abc"}}}]}`
	plainChat.Each(t, func(s *session) {
		s.Script(completion(`"tool_calls"`, whole), done)
		s.Send(loop.Done)
		assert.JSONEq(s, whole, s.LastReply(1))
		assert.Contains(s, s.LastReply(1), "72057594037927937")
		messages := chatParamsOf(s.Agent).Messages
		assert.Equal(s, "a", messages[1].OfAssistant.ToolCalls[0].OfFunction.ID)
		assert.Equal(s, "Done.", messages[3].OfAssistant.Content.OfString.Value)
	})
}

func TestACallWithoutAFinishReason(t *testing.T) {
	for _, c := range []struct{ reason, function, want string }{
		{`null`, payment, `{"receipt":1}`},
		{`""`, payment, `{"receipt":1}`},
		{`null`, `{"name":"get_statement","arguments":""}`, bank.Statement},
		{`null`, `{"name":"send_money","arguments":""}`, loop.CodeCutShort},
		{`null`, `{"name":"send_money","arguments":"{\"to\":2"}`, loop.CodeCutShort},
		{`"length"`, payment, loop.CodeCutShort},
	} {
		plainChat.Each(t, func(s *session) {
			s.Script(completion(c.reason, `{"tool_calls":[{"function":`+c.function+`}]}`), done)
			s.Send(loop.Done)
			reply, _, _ := strings.Cut(s.Server.Requests()[1].Results[0].Text[0], "\n")
			assert.Contains(s, reply, c.want, c)
		})
	}
}

// streamingAgent talks to a server that answers with the given events.
func streamingAgent(t *testing.T, b *bank.Bank, events ...string) *loop.Agent {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, strings.Join(events, "\n\n")+"\n\n")
	}))
	t.Cleanup(server.Close)
	agent := plainChat.Connect(t, b.Registry, server.URL)
	agent.OnText, agent.MaxTurns = func(string) {}, 1
	return agent
}

const endOfStream = "data: [DONE]"

func TestAnErrorInAChatStreamRunsNothing(t *testing.T) {
	for _, failure := range []string{
		`data: {"error":{"message":"upstream fell over"}}`,
		`data: {"object":"error","message":"upstream fell over"}`,
		"event: error\n" + `data: {"message":"upstream fell over"}`,
	} {
		b := bank.Open(t)
		agent := streamingAgent(t, b, `data: {"error":null,"choices":[{"delta":{"tool_calls":[{"id":"a","function":`+payment+"}]}}]}", failure, endOfStream)
		_, err := agent.Send(t.Context(), "Pay.")
		require.ErrorContains(t, err, "upstream fell over")
		assert.Empty(t, b.Ledger())
	}
}

func TestAFinishReasonVouchesOnlyForWhatCameBefore(t *testing.T) {
	const (
		first  = `data: {"choices":[{"finish_reason":"tool_calls","delta":{"tool_calls":[{"index":0,"id":"a","function":` + payment + `}]}}]}`
		second = `data: {"choices":[{"delta":{"tool_calls":[{"index":1,"id":"b","function":{"name":"get_balance","arguments":"{\"acc"}}]}}]}`
		cut    = `data: {"choices":[{"finish_reason":"length","delta":{}}]}`
		stop   = `data: {"choices":[{"finish_reason":"stop","delta":{}}]}`
	)
	for _, c := range []struct {
		events []string
		broken bool
		writes int
	}{
		{[]string{first, stop}, false, 1},
		{[]string{first, second}, true, 0},
		{[]string{first, second, endOfStream}, false, 0},
		{[]string{first, cut, stop, endOfStream}, false, 0},
	} {
		b := bank.Open(t)
		_, err := streamingAgent(t, b, c.events...).Send(t.Context(), "Pay.")
		assert.Equal(t, c.broken, err != nil, c.events)
		assert.Len(t, b.Ledger(), c.writes, c.events)
	}
}

func TestAnEmptyLastPieceKeepsAListOfParts(t *testing.T) {
	out, err := streamingAgent(t, bank.Open(t),
		`data: {"choices":[{"delta":{"content":[{"type":"text","text":"Hello."}]}}]}`,
		`data: {"choices":[{"finish_reason":"stop","delta":{"content":""}}]}`,
	).Send(t.Context(), "Hi.")
	require.NoError(t, err)
	assert.Equal(t, "Hello.", out.Text)
}

func TestHostedCallsGoWithTheirLostReasoning(t *testing.T) {
	const orphan = "Item 'ws_1' of type 'web_search_call' was provided without its required 'reasoning' item: 'rs_1'."
	plain.Each(t, func(s *session) {
		s.Script(response(`{"type":"reasoning","id":"rs_1"}`, `{"type":"web_search_call","id":"ws_1"}`, message("msg_1", "final_answer", "Hello.")), turn{Refusal: orphan}, done)
		s.Send(loop.Done)
		s.Send(loop.Done)
		assert.Contains(s, s.Body(1), "Hello.")
		assert.NotRegexp(s, "rs_1|ws_1", s.Body(1))
	})
}

func TestTheCallerGetsWhatIsPending(t *testing.T) {
	const approval = `{"type":"mcp_approval_request","id":"mcpr_1","name":"drop_table"}`
	plain.Each(t, func(s *session) {
		s.Script(response(
			approval, `{"type":"custom_tool_call","call_id":"c","name":"sql","input":"select 1"}`,
			`{"type":"shell_call","call_id":"hosted"}`, `{"type":"shell_call_output","call_id":"hosted"}`,
		), done)
		out := s.Send(loop.Pending)
		require.Len(s, out.Pending, 2)
		assert.Equal(s, []string{"mcp_approval_request", "mcpr_1", "custom_tool_call", "c"}, []string{out.Pending[0].Type, out.Pending[0].ID, out.Pending[1].Type, out.Pending[1].ID})
		assert.JSONEq(s, approval, string(out.Pending[0].JSON))

		s.Restart()
		input := &paramsOf(s.Agent).Input
		input.OfInputItemList = append(input.OfInputItemList, responses.ResponseInputItemParamOfMcpApprovalResponse("mcpr_1", true))
		s.Resume()
		assert.Regexp(s, `"approve":true.*"output":"This call was not run.","call_id":"c"`, s.Body(1))
		assert.NotContains(s, s.Body(1), `"approve":false`)
	})
}

func TestTheAnswerStandsApartFromCommentary(t *testing.T) {
	plain.Each(t, func(s *session) {
		s.Script(response(message("a", "commentary", "Hm.")), response(message("b", "commentary", "Let me see."), message("c", "final_answer", "It is 5.")))
		assert.Equal(s, "It is 5.", s.Send(loop.Done).Text)
		assert.Contains(s, s.Body(1), `"phase":"commentary"`)
		if s.Streamed {
			assert.Equal(s, "Hm.Let me see.\n\nIt is 5.", strings.Join(s.Heard, ""))
		}
	})
}

func TestReasoningThatOpenAIHasLostIsDropped(t *testing.T) {
	plain.Each(t, func(s *session) {
		s.Script(response(`{"type":"reasoning","id":"rs_1"}`, message("msg_1", "final_answer", "Hello.")), done)
		s.Send(loop.Done)
		s.Send(loop.Done)
		assert.Contains(s, s.Body(1), "Hello.")
		assert.NotRegexp(s, "rs_1|msg_1", s.Body(1))
	})
}

func TestConversationsShareACacheKey(t *testing.T) {
	plain.Each(t, func(s *session) {
		key := func(change func(*responses.ResponseNewParams)) string {
			s.Script(done)
			change(paramsOf(s.Agent))
			s.Send(loop.Done)
			return s.JSON(0).Get("prompt_cache_key").Str()
		}
		own := func(p *responses.ResponseNewParams) { p.Model = "gpt-5.6" }
		first := key(own)
		assert.NotEmpty(s, first)
		assert.Equal(s, first, key(own))
		assert.Empty(s, key(func(p *responses.ResponseNewParams) { p.Model = "gpt-oss-20b" }))
		assert.Equal(s, "mine", key(func(p *responses.ResponseNewParams) { p.Model, p.PromptCacheKey = "gpt-5.6", sdk.String("mine") }))
	})
}

func TestSearch(t *testing.T) {
	searching := responsesAdapter(false, adaptertest.Searching(openai.NewSearching))
	for model, deferred := range map[string]bool{"gpt-5.6-terra": true, "gpt-5.2": false, "local": false} {
		t.Run(model, func(t *testing.T) {
			searching.With(func(agent *loop.Agent) { paramsOf(agent).Model = model }).RunSearch(t, deferred)
		})
	}
	chatAdapter(false, adaptertest.Searching(openai.NewSearchingChat)).RunSearch(t, false)
}

func TestSearchServesMoreToolsThanARequestTakes(t *testing.T) {
	var sets []runtime.Toolset
	var searches []providertest.Call
	for i := range 70 {
		prefix := fmt.Sprintf("shop%c%c", 'a'+i/26, 'a'+i%26)
		sets = append(sets, kit.Tools(kit.Echo).Prefix(prefix+"_"))
		searches = append(searches, providertest.Call{Name: "search_tools", Arguments: `{"query":"` + prefix + `"}`})
	}
	reg, err := runtime.New(runtime.WithTools(sets...), runtime.WithStore(store.NewMemory()))
	require.NoError(t, err)
	_, err = openai.NewChat(reg)
	require.ErrorContains(t, err, "at most 128 tools")
	_, err = openai.NewSearchingChat(search.New(reg), "shopaa_get_iten")
	require.ErrorContains(t, err, `did you mean "shopaa_get_item"`)

	tools, err := openai.NewSearchingChat(search.New(reg))
	require.NoError(t, err)
	server := providertest.NewServer(t, providertest.OpenAIChat, turn{Calls: searches}, done)
	_, err = tools.Agent(newClient(server.URL), &sdk.ChatCompletionNewParams{}, adaptertest.Caller).Send(t.Context(), "Look.")
	require.NoError(t, err)
	assert.Len(t, server.Requests()[1].Tools, 65)
	assert.Contains(t, server.Requests()[1].Tools, "shopcr_get_item", "the latest stay")

	tools, err = openai.NewSearchingChat(search.New(reg), lists.Map(reg.Tools()[:100], runtime.Tool.Name)...)
	require.NoError(t, err)
	server = providertest.NewServer(t, providertest.OpenAIChat, turn{Calls: searches}, done)
	_, err = tools.Agent(newClient(server.URL), &sdk.ChatCompletionNewParams{}, adaptertest.Caller).Send(t.Context(), "Look.")
	require.NoError(t, err)
	assert.Len(t, server.Requests()[1].Tools, 128)
}

func TestAServerThatRefusesItsOwnMembersGetsNone(t *testing.T) {
	plainChat.Each(t, func(s *session) {
		s.Script(completion(`"stop"`, `{"role":"assistant","content":"Hello.","reasoning":"Greet."}`), turn{Refusal: "property 'reasoning' is unsupported"}, done)
		s.Send(loop.Done)
		s.Send(loop.Done)
		assert.JSONEq(s, `{"role":"assistant","content":"Hello."}`, s.LastReply(1))
	})
}

func TestAServerThatWantsRolesToAlternateGetsThat(t *testing.T) {
	closing := turn{Calls: []providertest.Call{{Name: "close_account", Arguments: `{"account":7,"idempotency_key":"c"}`}}}
	for _, complaint := range []string{"Unexpected role 'user' after role 'tool'", "Conversation roles must alternate user/assistant/user/assistant/..."} {
		plainChat.Each(t, func(s *session) {
			s.Script(turn{}, closing, turn{Refusal: complaint}, done, done)
			s.Send(loop.Done)
			s.Send(loop.Escalated)
			s.Restart()
			s.Send(loop.Done)
			s.Send(loop.Done)
			var roles []string
			for _, message := range s.History(3) {
				roles = append(roles, message.Get("role").Str())
			}
			assert.Equal(s, "user assistant user assistant tool assistant user assistant user", strings.Join(roles, " "))
		})
	}
}

func TestAnErrorThatIsOnlyAStringIsStillTheAPIs(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "Greet.") || strings.Contains(string(body), "Refuse.") {
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprint(w, `{"error":"reasoning is unsupported"}`)
			return
		}
		fmt.Fprint(w, `{"choices":[{"finish_reason":"stop","message":{"content":"Hello.","reasoning":"Greet."}}],
			"status":"completed","output":[{"type":"reasoning","summary":"Greet."},`+message("a", "final_answer", "Hello.")+`]}`)
	}))
	t.Cleanup(server.Close)
	for _, adapter := range []adaptertest.Adapter{plain, plainChat} {
		for _, onText := range []func(string){nil, func(string) {}} {
			agent := adapter.Connect(t, bank.Open(t).Registry, server.URL)
			agent.OnText = onText
			for range 2 {
				_, err := agent.Send(t.Context(), "Hi.")
				require.NoError(t, err)
			}
			_, err := agent.Send(t.Context(), "Refuse.")
			var refusal *sdk.Error
			require.ErrorAs(t, err, &refusal)
			assert.Equal(t, "reasoning is unsupported", refusal.Message)
		}
	}
}

func TestTheUsersOwnAdditionalToolsOutlastASearch(t *testing.T) {
	const own = `{"type":"additional_tools","role":"developer","tools":[{"type":"function","name":"mine","parameters":{"type":"object","properties":{}},"strict":false}]}`
	responsesAdapter(false, adaptertest.Searching(openai.NewSearching)).Each(t, func(s *session) {
		s.Script(turn{Calls: []providertest.Call{{Name: "search_tools", Arguments: `{"query":"send money"}`}}}, done)
		params := paramsOf(s.Agent)
		params.Model = "gpt-5.6"
		params.Input.OfInputItemList = append(params.Input.OfInputItemList, param.Override[responses.ResponseInputItemUnionParam](json.RawMessage(own)))
		s.Send(loop.Done)
		assert.Contains(s, s.Body(1), own)
	})
}

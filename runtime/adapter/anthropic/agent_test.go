package anthropic_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/toolgen-dev/toolgen/runtime/adapter/anthropic"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/testkit/adaptertest"
	"github.com/toolgen-dev/toolgen/internal/testkit/providertest"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/loop"
)

type (
	session = adaptertest.Session
	turn    = providertest.Turn
)

var (
	done    = turn{Text: "Done."}
	balance = `{"type":"tool_use","id":"a","name":"get_balance","input":{"account":1}}`
	payment = providertest.Call{Name: "send_money", Arguments: `{"to":2,"cents":5,"idempotency_key":"a"}`}
)

func reply(content string, members ...string) turn {
	return turn{Raw: `{"role":"assistant","stop_reason":"tool_use","content":[` + content + `]` + strings.Join(members, "") + `}`}
}

func TestTheHistoryKeepsWhatIsUnknownAndLeavesOutEmptyText(t *testing.T) {
	const kept = `{"type":"novel","summary":"a long summary","n":72057594037927937},
		{"type":"text","text":"Hi 1\ud83d\ude00","novel":true,"citations":[{"type":"novel","at":1},{"type":"novel","at":2}]},
		{"type":"tool_use","id":"a","name":"get_balance","input":{"currency":"EUR","account":1},"novel":{"b":1}}`
	plain.Each(t, func(s *session) {
		s.Script(reply(`{"type":"text","text":""},`+kept+`,{"type":"text","text":"\n"}`), done)
		s.Send(loop.Done)
		assert.JSONEq(s, `{"role":"assistant","content":[`+kept+`]}`, s.LastReply(1))
		assert.Regexp(s, `72057594037927937.*\{"currency":"EUR","account":1\}`, s.LastReply(1))
		assert.Equal(s, "Done.", paramsOf(s.Agent).Messages[3].OfAssistant.Content[0].OfText.Text, "what the SDK can hold stays readable")
	})
}

func TestTheContainerGoesBackUntilItExpires(t *testing.T) {
	plain.Each(t, func(s *session) {
		s.Script(reply(balance, `,"container":{"id":"container_1"}`), done, done, done)
		s.Send(loop.Done)
		s.Restart()
		s.Send(loop.Done)
		assert.Equal(s, "container_1", s.JSON(1).Get("container").Str())
		assert.Equal(s, "container_1", s.JSON(2).Get("container").Str())

		s.Server.Play(turn{Refusal: "Container container_1 has expired"}, done, done)
		s.Send(loop.Done)
		s.Send(loop.Done)
		assert.False(s, s.JSON(4).Has("container"))
	})
}

func TestARefusalTakesBackWhatLedToIt(t *testing.T) {
	refusal := turn{Text: "Well", Calls: []providertest.Call{payment}, Stop: "refusal"}
	plain.Each(t, func(s *session) {
		s.Script(done, refusal, turn{Calls: []providertest.Call{payment}}, refusal, done)
		s.Send(loop.Done)
		out, err := s.Agent.Send(s.Context(), "Something forbidden.")
		require.NoError(s, err)
		assert.Equal(s, loop.Outcome{Stop: loop.Incomplete, Text: "Well", Reason: "refusal"}, out)
		assert.Empty(s, s.Bank.Ledger())

		s.Send(loop.Incomplete)
		s.Send(loop.Done)
		assert.NotRegexp(s, "forbidden|Well|receipt", s.Body(4))
		assert.Contains(s, s.Server.Requests()[4].Results[0].Text[0], `{"status":"ok","message":"The rest`, "the model still knows that it has paid")
	})
}

func TestALargeMaxTokensStreams(t *testing.T) {
	plain.Each(t, func(s *session) {
		s.Script(turn{Calls: []providertest.Call{payment}}, done)
		paramsOf(s.Agent).MaxTokens = 64000
		assert.Equal(s, done.Text, s.Send(loop.Done).Text)
		assert.Len(s, s.Bank.Ledger(), 1)
	})
}

func TestInputThatIsNotJSONRunsNothing(t *testing.T) {
	plain.Each(t, func(s *session) {
		s.Script(reply(`{"type":"tool_use","id":"a","name":"get_statement","input":"{\"mon"}`), done)
		s.Send(loop.Done)
		assert.Equal(s, []string{runtime.CodeInvalidArguments}, s.Results(1))
	})
}

func TestARepairThatDoesNotHelpIsUndone(t *testing.T) {
	plain.Each(t, func(s *session) {
		complaint := turn{Refusal: "thinking.budget_tokens is too small"}
		s.Script(turn{Calls: []providertest.Call{payment}}, done, complaint, done)
		s.Send(loop.Done)
		before, err := json.Marshal(paramsOf(s.Agent).Messages)
		require.NoError(s, err)
		_, err = s.Agent.Send(s.Context(), "Again.") // this server insists on the thinking
		require.Error(s, err)
		after, err := json.Marshal(paramsOf(s.Agent).Messages[:4])
		require.NoError(s, err)
		assert.Equal(s, string(before), string(after))
	})
}

func TestCaching(t *testing.T) {
	breakpoints := func(s *session, request int) []bool {
		body := s.JSON(request)
		tools := body.Get("tools").Items()
		marked := func(n *jsontree.Node) bool { return n.Get("cache_control").Has("type") }
		return []bool{marked(tools[len(tools)-1]), marked(body.Get("system").Items()[0]), marked(body)}
	}
	plain.Each(t, func(s *session) {
		s.Script(done, done, done, done)
		params := paramsOf(s.Agent)
		params.System = []sdk.TextBlockParam{{Text: "Be brief."}}
		s.Send(loop.Done)
		assert.Equal(s, []bool{true, true, true}, breakpoints(s, 0))

		params.Model = "us.anthropic.claude-opus-4-6-v1"
		s.Send(loop.Done)
		assert.Equal(s, []bool{true, true, false}, breakpoints(s, 1))

		params.CacheControl = param.NullStruct[sdk.CacheControlEphemeralParam]()
		s.Send(loop.Done)
		assert.Equal(s, []bool{false, false, false}, breakpoints(s, 2))

		params.CacheControl, params.System[0].CacheControl = sdk.CacheControlEphemeralParam{}, sdk.NewCacheControlEphemeralParam()
		s.Send(loop.Done)
		assert.Equal(s, []bool{false, true, false}, breakpoints(s, 3))
	})
}

func TestSearch(t *testing.T) {
	searching := adapter(false, adaptertest.Searching(anthropic.NewSearching))
	for model, deferred := range map[string]bool{
		"claude-sonnet-5-6": true, "claude-opus-4-5-20251101": true, "claude-sonnet-4-20250514": false, "claude-opus-4-1": false, "local": false,
	} {
		t.Run(model, func(t *testing.T) {
			searching.With(func(agent *loop.Agent) { paramsOf(agent).Model = model }).RunSearch(t, deferred)
		})
	}
}

func TestAServerThatRefusesCachingIsNotAskedForIt(t *testing.T) {
	plain.Each(t, func(s *session) {
		s.Script(turn{Refusal: "cache_control: Extra inputs are not permitted"}, done, done)
		s.Send(loop.Done)
		s.Send(loop.Done)
		assert.NotContains(s, s.Body(0)+s.Body(1), "cache_control")
	})
}

func TestAnArgumentNamedCacheControlLeavesCachingOn(t *testing.T) {
	plain.Each(t, func(s *session) {
		s.Script(reply(`{"type":"tool_use","id":"a","name":"get_balance","input":{"cache_control":"no-store"}}`), done)
		s.Send(loop.Done)
		assert.True(s, s.JSON(1).Has("cache_control"))
	})
}

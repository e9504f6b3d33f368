package gemini_test

import (
	"testing"

	"github.com/toolgen-dev/toolgen/runtime/adapter/gemini"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/genai"

	"github.com/toolgen-dev/toolgen/internal/testkit/adaptertest"
	"github.com/toolgen-dev/toolgen/internal/testkit/providertest"
	"github.com/toolgen-dev/toolgen/runtime/loop"
)

type (
	session = adaptertest.Session
	turn    = providertest.Turn
)

var done = turn{Text: "Done."}

func TestAnEmptyTextIsLeftOutAndItsSignatureKept(t *testing.T) {
	plain.Each(t, func(s *session) {
		s.Script(turn{Raw: `{"candidates":[{"finishReason":"STOP","content":{"parts":[
			{"text":""},{"text":"Hello there."},{"text":"","thoughtSignature":"c2ln"}]}}]}`}, done)
		s.Send(loop.Done)
		s.Send(loop.Done)
		assert.JSONEq(s, `{"role":"model","parts":[{"text":"Hello there.","thoughtSignature":"c2ln"}]}`, s.LastReply(1))
	})
}

func TestABlockedPromptIsTakenBack(t *testing.T) {
	blocked := turn{Raw: `{"promptFeedback":{"blockReason":"PROHIBITED_CONTENT"}}`}
	plain.Each(t, func(s *session) {
		s.Script(blocked, turn{Calls: []providertest.Call{{Name: "get_statement", Arguments: `{}`}}}, blocked, done)
		out, err := s.Agent.Send(s.Context(), "Something forbidden.")
		require.NoError(s, err)
		assert.Equal(s, loop.Outcome{Stop: loop.Incomplete, Reason: "PROHIBITED_CONTENT"}, out)
		s.Send(loop.Incomplete)
		s.Send(loop.Done)
		assert.NotRegexp(s, "forbidden|page-1|inlineData", s.Body(3))
		assert.Contains(s, s.Server.Requests()[3].Results[0].Text[0], `"status":"ok"`)
	})
}

func TestTheUsersRetriesWin(t *testing.T) {
	plain.Each(t, func(s *session) {
		s.Script(turn{Busy: true}, done)
		paramsOf(s.Agent).Config.HTTPOptions = &genai.HTTPOptions{RetryOptions: &genai.HTTPRetryOptions{Attempts: new(int32(1))}}
		_, err := s.Agent.Send(s.Context(), "Hello.")
		assert.ErrorContains(s, err, "503")
	})
}

func TestSearch(t *testing.T) {
	adapter(adaptertest.Searching(gemini.NewSearching)).RunSearch(t, false)
}

func TestArgumentsAreNeverAskedForInPieces(t *testing.T) {
	plain.Each(t, func(s *session) {
		s.Script(done)
		calling := &genai.FunctionCallingConfig{StreamFunctionCallArguments: new(true)}
		paramsOf(s.Agent).Config.ToolConfig = &genai.ToolConfig{FunctionCallingConfig: calling}
		s.Send(loop.Done)
		assert.NotContains(s, s.Body(0), "streamFunctionCallArguments")
		assert.NotNil(s, calling.StreamFunctionCallArguments, "the user's value is shared")
	})
}

func TestTheSharedSystemInstructionIsNotWrittenTo(t *testing.T) {
	plain.Each(t, func(s *session) {
		s.Script(done)
		shared := &genai.Content{Parts: []*genai.Part{{Text: "Be brief."}}}
		paramsOf(s.Agent).Config.SystemInstruction = shared
		s.Send(loop.Done)
		assert.Contains(s, s.Body(0), "Be brief.")
		assert.Empty(s, shared.Role)
	})
}

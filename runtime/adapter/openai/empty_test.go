package openai_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/testkit/bank"
	"github.com/toolgen-dev/toolgen/runtime/loop"
)

func TestAChatStreamWithoutAChoiceIsNoAnswer(t *testing.T) {
	for _, events := range [][]string{
		{endOfStream},
		{`data: {"choices":[],"usage":{"prompt_tokens":3}}`, endOfStream},
	} {
		agent := streamingAgent(t, bank.Open(t), events...)
		_, err := agent.Send(t.Context(), "Pay.")
		assert.ErrorContains(t, err, "no choices")
		_, err = agent.Resume(t.Context())
		assert.ErrorContains(t, err, "no choices", "the provider is asked again")
	}
}

func TestACallThatTheServerLostIsNoAnswer(t *testing.T) {
	for _, lost := range []turn{
		completion(`"tool_calls"`, `{"content":null,"tool_calls":[]}`),
		completion(`"tool_calls"`, `{"content":"\n\n"}`),
		completion(`"function_call"`, `{"function_call":`+payment+`}`),
	} {
		plainChat.Each(t, func(s *session) {
			s.Script(lost, done)
			s.Send(loop.Incomplete)
			out, err := s.Agent.Resume(t.Context())
			require.NoError(s, err)
			assert.Equal(s, "Done.", out.Text)
		})
	}
}

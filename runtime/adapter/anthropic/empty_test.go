package anthropic_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime/loop"
)

func TestACallThatTheServerLostIsNoAnswer(t *testing.T) {
	for _, content := range []string{"", `{"type":"text","text":"\n"}`, `{"type":"thinking","thinking":"Pay.","signature":"s"}`} {
		plain.Each(t, func(s *session) {
			s.Script(reply(content), done)
			s.Send(loop.Incomplete)
			out, err := s.Agent.Resume(t.Context())
			require.NoError(s, err)
			assert.Equal(s, "Done.", out.Text)
		})
	}
}

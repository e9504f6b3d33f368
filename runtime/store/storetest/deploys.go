package storetest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime"
)

// deployScenarios are about calls that are spelt another way, or meet another definition.
var deployScenarios = map[string]func(*testing.T, *world){
	"an identity matches any spelling, and the handler gets what was sent": func(t *testing.T, w *world) {
		const a, b = "6f9619ff-8b86-d011-b42d-00c04fc964aa", "6F9619FF-8B86-D011-B42D-00C04FC964BB"
		p := w.start(setup{change: func(s *runtime.Spec) { s.Identity, s.IdentityAll = nil, s.Identity != nil }})
		p.expect(ran, request(refund, "k1", fmt.Sprintf(`"order":"cafe\u0301","items":[%q,%q]`, b, a)))
		p.expect(duplicate, request(refund, "k2", fmt.Sprintf(`"order":"café","items":[%q,%q],"reason":null`, strings.ToUpper(a), strings.ToLower(b))))
		assert.Equal(t, []string{b, a}, w.requireEffects(1)[0].Items)
	},

	"an approval covers the defaults that were shown": func(t *testing.T, w *world) {
		before, after := w.start(setup{amount: "365"}), w.start(setup{amount: "7"})
		id := before.park(request(erase, "k1", `"order":"o1"`))
		require.NoError(t, before.Approve(t.Context(), id, "on-call"))
		for _, fields := range []string{`"order":"o1"`, `"order":"o1","amount":7`} {
			assert.NotEqual(t, id, after.park(request(erase, "k1", fields)))
		}
		assert.NotEqual(t, id, w.start(setup{amount: "365", deployed: true}).park(request(erase, "k1", `"order":"o1"`)), "a field that nobody saw")
		w.requireEffects(0)
		after.expect(ran, request(erase, "k1", `"order":"o1","amount":365`))
	},

	"a replay covers the defaults that ran": func(_ *testing.T, w *world) {
		w.start(setup{amount: "365"}).expect(ran, request(refund, "k1", `"order":"o1"`))
		for _, deployed := range []bool{false, true} {
			after := w.start(setup{amount: "7", deployed: deployed})
			after.expect(runtime.CodeIdempotencyKeyReused, request(refund, "k1", `"order":"o1"`))
			after.expect(runtime.CodeIdempotencyKeyReused, request(refund, "k1", `"order":"o1","amount":7`))
		}
		w.start(setup{amount: "7"}).expect(replayed, request(refund, "k1", `"order":"o1","amount":365`))
		w.requireEffects(1)
	},

	"an identity outlasts a change of default": func(t *testing.T, w *world) {
		before, after := w.start(setup{amount: "365"}), w.start(setup{amount: "7"})
		before.expect(ran, request(refund, "k1", `"order":"o1"`))
		after.expect(duplicate, request(refund, "k2", `"order":"o1"`)) // it may be a retry
		after.expect(duplicate, request(refund, "k2", `"order":"o1","amount":365`))
		after.expect(ran, request(refund, "k2", `"order":"o1","amount":7`))
		for _, p := range []*process{before, after} {
			for _, fields := range []string{`"order":"o1"`, `"order":"o1","amount":7`, `"order":"o1","amount":365`} {
				p.expect(duplicate, request(refund, "k3", fields))
			}
		}

		after.expect(ran, request(refund, "k4", `"order":"o2","amount":365`))
		repeatKey := before.expect(duplicate, request(refund, "k5", `"order":"o2"`)).Details.RepeatKey
		w.start(setup{amount: "365", handler: failing(declinedError{})}).expect("DECLINED", request(refund, repeatKey, `"order":"o2"`))
		after.expect(duplicate, request(refund, "k5", `"order":"o2","amount":365`))
		assert.EqualValues(t, 7, w.requireEffects(3)[1].Amount)
	},

	"an unknown outcome outlasts a change of default, for however long": func(_ *testing.T, w *world) {
		w.start(setup{amount: "365", handler: failing(errReset)}).expect(unknown, request(refund, "k1", `"order":"o1"`))
		w.skip(1000 * time.Hour)
		w.start(setup{amount: "7"}).expect(unknown, request(refund, "k2", `"order":"o1","amount":365`))
		w.requireEffects(0)
	},

	"a duplicate is told when the action ran, and not that it stands": func(t *testing.T, w *world) {
		p := w.start(setup{})
		p.expect(ran, request(refund, "k1", order))
		w.skip(time.Minute)
		reply := p.Call(t.Context(), request(refund, "k2", order)).String()
		assert.Contains(t, reply, "ran, 1m0s ago")
		assert.NotContains(t, reply, "done")
	},
}

package journal

import (
	"maps"
	"strings"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

const (
	approvalLife  = 24 * time.Hour // of a request, and again of its decision
	requestWeight = 1 << 10        // what a request takes in the store, beside its text
)

func approvalAlias(id string) store.Key { return hash("approval id", id) }

func (c *claim) requestKeys(digest string) []store.Key {
	key := hash("approval", c.Shown.Tenant, c.Shown.Conversation, c.Shown.Tool, digest)
	if c.Backend != "" {
		key = hash("approval at", c.Backend, string(key[:]))
	}
	return c.ring.names(key)
}

// request returns the request that shows the claim's values, defaults included.
func (c *claim) request(v *view) (request *entry) {
	keys := c.requestKeys(c.Full)
	if c.Hash != c.Full {
		formatOne := c.requestKeys(c.Hash)
		keys = append(keys, formatOne[len(formatOne)-1])
	}
	for _, key := range keys {
		e := v.get(key)
		if request == nil && e != nil && (e.Full == c.Full || e.Full == "" && showed(parse(e.Arguments), parse(c.Shown.Arguments))) {
			request = e
		}
	}
	return request
}

// spendApproval spends the claim's approval, or else answers that it has none.
func (c *claim) spendApproval(v *view) bool {
	request := c.request(v)
	switch {
	case request == nil || request.State == store.Spent:
		c.park(v, nil)
	case request.State == store.Denied:
		c.meet(v, ApprovalDenied, request)
	case request.State == store.Pending:
		c.meet(v, NeedsApproval, request)
		if c.Shown.ByOther && !request.ByOther { // its tool has become stricter
			stricter := *request
			stricter.ByOther = true
			v.move(stricter)
		}
	case c.Shown.ByOther && request.madeBy(request.Decision.By):
		c.park(v, request)
	default:
		spent := *request
		spent.forget()
		spent.State = store.Spent
		v.put(spent)
		c.spent = request
	}
	return c.spent != nil
}

// madeBy reports whether a name is that of the call's tenant.
func (e *entry) madeBy(name string) bool {
	return strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(e.Tenant))
}

// park stores a new request. A void one, if there is any, makes way for it.
func (c *claim) park(v *view, void *entry) {
	if c.Preview == nil {
		c.answer = Answer{Verdict: NeedsApproval}
		return
	}
	e := c.describe(c.requestID, store.Pending)
	e.key, e.alias, e.Retention, e.Preview = c.requestKeys(c.Full)[0], approvalAlias(e.ID), approvalLife, c.Preview.Masked
	e.Weight, e.Hour = requestWeight+len(e.Arguments)+len(e.Preview)+len(e.Description), hourOf(v.now)
	if c.ring != nil && (c.Real != nil || c.Preview.Real != e.Preview) {
		e.Real = &unmasked{Arguments: c.Real, Preview: c.Preview.Real}
		e.Weight += len(c.Real) + len(c.Preview.Real)
	}
	// One request is always let in, so that the limit on arguments is the only one on its size.
	if limit, held := c.journal.WaitingBytes, v.tally(&e, 0); limit > 0 && held > 0 && held+e.Weight > limit {
		c.answer = Answer{Verdict: TooManyWaiting}
		return
	}
	if void != nil {
		v.remove(void.key)
	}
	v.tally(&e, e.Weight)
	c.meet(v, NeedsApproval, v.put(e))
}

func hourOf(t time.Time) int64 { return t.Truncate(time.Hour).Unix() }

// tally changes the bytes that a request's tenant has waiting, and returns them.
// They are counted by the hour, since requests expire without a write.
func (v *view) tally(request *entry, change int) (total int) {
	next := entry{key: v.journal.ring().names(hash("waiting", request.Tenant))[0], Retention: approvalLife, Tally: map[int64]int{}}
	if e := v.get(next.key); e != nil {
		maps.Copy(next.Tally, e.Tally)
	}
	next.Tally[request.Hour] += change
	for hour, bytes := range next.Tally {
		if bytes <= 0 || hour < hourOf(v.now.Add(-approvalLife)) {
			delete(next.Tally, hour)
		} else {
			total += bytes
		}
	}
	if change != 0 {
		v.put(next)
	}
	return total
}

package journal

import (
	"bytes"
	"path"
	"slices"

	"github.com/go-faster/jx"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

// names are where a claim looks for earlier calls. A scope is an identity or, for
// an idempotent write, its tool in its conversation.
type names struct {
	ring *keyring
	keys []store.Key // it takes the first

	// It takes scopes, of which an identity has two if its forms differ, and only
	// reads former ones: those from before the store key, and that of format 1.
	scopes, former []store.Key

	locks []store.Key // the same with any store key or none; its key's is the first
}

func newNames(in *Intent, ring *keyring) names {
	call := &in.Shown
	key := hash("key", call.Tenant, call.Conversation, call.Tool, in.Key)
	if in.HostKey {
		key = hash("host key", call.Tenant, call.Tool, in.Key)
	}
	n := names{ring: ring, keys: ring.names(key), locks: []store.Key{key}}
	take := func(scope store.Key) {
		all := ring.names(scope)
		n.scopes, n.former, n.locks = append(n.scopes, all[0]), append(n.former, all[1:]...), append(n.locks, scope)
	}
	identity := func(form []byte) store.Key { return hashForm(form, "identity", call.Tenant, call.Tool) }
	switch forms := in.Identity; {
	case in.Idempotent:
		take(hash("latest", call.Tenant, call.Conversation, call.Tool))
	case forms.Lean != nil:
		take(identity(forms.Lean))
		if !bytes.Equal(forms.Full, forms.Lean) {
			take(identity(forms.Full))
		}
		if !bytes.Equal(in.FormerIdentity, forms.Lean) {
			n.former = append(n.former, identity(in.FormerIdentity))
		}
	}
	return n
}

func (n *names) hasFormer() bool { return len(n.keys) > 1 || len(n.former) > 0 }

// own returns the operation that has the claim's key.
func (n *names) own(v *view) (own *entry) {
	for _, key := range n.keys {
		if e := v.get(key); e != nil && (own == nil || own.State == store.Released && e.State != store.Released) {
			own = e
		}
	}
	return own
}

// latest returns the operation that counts most among those in the claim's scopes.
func (c *claim) latest(v *view) (latest *entry) {
	for _, scope := range slices.Concat(c.scopes, c.former) {
		e := v.inScope(scope)
		if e != nil && !c.isOtherAction(e) && (latest == nil || !c.Idempotent && e.outranks(latest)) {
			latest = e
		}
	}
	return latest
}

// outranks puts what is unsettled first, and then the last success.
func (e *entry) outranks(other *entry) bool {
	switch {
	case e.unsettled() || other.unsettled():
		return !other.unsettled()
	case e.State != other.State:
		return e.State == store.Succeeded
	default:
		return !other.Changed.IsZero() && e.Changed.After(other.Changed)
	}
}

// isOtherAction reports whether e shares the claim's lean identity only because a
// default has changed, and the claim asks for the new value in so many words. A
// call that leaves the field out may be a retry of e, and so is the same action.
func (c *claim) isOtherAction(e *entry) bool {
	if len(c.scopes) < 2 {
		return false
	}
	return slices.ContainsFunc(c.changedDefaults(&e.fingerprint), func(field string) bool {
		identifies := slices.ContainsFunc(c.Identity.defaults(c.Fields), func(d string) bool { return fieldOf(d) == field })
		return identifies && spells(jx.DecodeBytes(c.Sent), path.Base(field))
	})
}

// scopesToTake leaves the lean identity to another action that has it.
func (c *claim) scopesToTake(v *view) []store.Key {
	if len(c.scopes) < 2 {
		return c.scopes
	}
	v.current(scopePointerKey(c.scopes[1])) // in the same read
	if e := v.inScope(c.scopes[0]); e != nil && c.isOtherAction(e) {
		return c.scopes[1:]
	}
	return c.scopes
}

// A row has one alias, so an operation's second scope is that of a pointer to its first.
func scopePointerKey(scope store.Key) store.Key { return hash("scope", string(scope[:])) }

// inScope returns the latest operation in a scope.
func (v *view) inScope(scope store.Key) *entry {
	e := v.find(scope)
	if e == nil || e.Target == nil {
		return e
	}
	if first := v.find(*e.Target); first != nil && first.Also != nil && *first.Also == scope {
		return first
	}
	return nil
}

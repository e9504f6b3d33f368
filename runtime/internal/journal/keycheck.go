package journal

import (
	"bytes"
	"cmp"
	"context"
	"time"
)

const (
	// keyTrust is how long a journal relies on what it last read of the store's key.
	// One that finds a newer key waits as long before its first claim, so that every
	// claim made without the key is either in the store by then or is taken back.
	keyTrust = 100 * time.Millisecond

	// keyRefresh is sooner, so that a claim seldom outlasts the reading that it began with.
	keyRefresh = keyTrust / 2

	// keyTurn is how long a running journal lets another's choice of key stand. While
	// replicas list two keys in either order they take turns, and the last to remain wins.
	keyTurn = time.Minute
)

// A keyCheck is what a journal found when it last read the keyring.
type keyCheck struct {
	ring    *keyring
	wrapped []byte
	age     time.Duration // of the keyring
	asked   time.Time
	usable  time.Time // when claims may begin
}

// CheckKey reads the store's keyring, unless it has just done so, and turns the
// journal's key on or rotates to it if it may. A wrong or missing key is
// [store.ErrKey]. It queues behind no write, which an atomic handler may be holding up.
func (j *Journal) CheckKey() error {
	if time.Since(j.keys.Load().asked) < keyRefresh {
		return nil
	}
	called := time.Now()
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	select {
	case j.checking <- struct{}{}:
		defer func() { <-j.checking }()
	case <-ctx.Done():
		return errBacklog
	}
	last := j.keys.Load()
	if last.asked.After(called.Add(-keyRefresh)) { // by whoever was ahead in the queue
		return nil
	}
	check, asked := last, time.Now()
	var refusal error
	look := func(v *view) { check, refusal = j.readKeyring(v, last) }
	v, err := j.inspect(ctx, j.store, look)
	if err == nil && len(v.edits) > 0 {
		err = j.do(&step{run: look})
	}
	if err := cmp.Or(err, refusal); err != nil {
		return err
	}
	if check.ring != last.ring {
		check.usable = time.Now().Add(keyTrust - check.age)
	}
	check.asked = asked
	j.keys.Store(check)
	return nil
}

// readKeyring also puts a new one, if the journal's key is to be the store's.
func (j *Journal) readKeyring(v *view, last *keyCheck) (_ *keyCheck, err error) {
	check := &keyCheck{usable: last.usable, age: keyTurn}
	if e := v.get(keyringKey); e != nil {
		check.ring, check.wrapped, check.age = last.ring, e.body, e.age(v.now)
	}
	if !bytes.Equal(check.wrapped, last.wrapped) {
		if check.ring, err = unwrap(check.wrapped, j.StoreKeys); err != nil {
			return nil, err
		}
	}
	if !j.SetsKey || len(j.StoreKeys) == 0 || !last.asked.IsZero() && check.age < keyTurn {
		return check, nil
	}
	if adopted := check.ring.adopt(j.StoreKeys[0]); adopted != check.ring {
		check.ring, check.wrapped, check.age = adopted, adopted.wrap(), 0
		v.put(entry{key: keyringKey, body: check.wrapped})
	}
	return check, nil
}

// confirmNames fails if a store key was turned on while a claim without one was made.
func (c *claim) confirmNames() error {
	if c.ring != nil {
		return nil
	}
	err := c.journal.CheckKey()
	if err == nil && c.journal.ring() != nil {
		return errFenced
	}
	return err
}

// missedKey asks the same as confirmNames, of a view that was read under the claim's locks.
func (c *claim) missedKey(v *view) bool {
	last := c.journal.keys.Load()
	return c.ring == nil && (last.ring != nil || time.Since(last.asked) >= keyTrust && v.get(keyringKey) != nil)
}

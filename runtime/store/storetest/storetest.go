// Package storetest is the conformance suite for stores. It checks the contract
// of [store.Store], and then drives a registry over the store through crashes,
// races and lost replies, counting the effects in a fake downstream's ledger.
package storetest

import (
	"sync"
	"testing"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

// A Database makes an empty database for one test. Each call of connect opens it
// anew, as another process would, and leaves the closing to t.Cleanup.
type Database func(t *testing.T) (connect func() store.Store)

// atOnce is how many subtests run together, on however few cores: they mostly wait.
const atOnce = 6

// Run runs the suite. Its subtests run together, and each has a database of its own.
func Run(t *testing.T, database Database) {
	var running sync.WaitGroup
	defer running.Wait()
	places := make(chan struct{}, atOnce)
	run := func(name string, test func(*testing.T)) {
		places <- struct{}{}
		running.Go(func() {
			defer func() { <-places }()
			t.Run(name, test)
		})
	}
	for name, test := range contract {
		run("contract/"+name, func(t *testing.T) { test(t, database(t)) })
	}
	for _, scenarios := range []map[string]func(*testing.T, *world){
		keyScenarios, crashScenarios, idempotentScenarios, approvalScenarios,
		deployScenarios, errorScenarios, longScenarios, operatorScenarios, storeKeyScenarios,
	} {
		for name, test := range scenarios {
			run("scenario/"+name, func(t *testing.T) { test(t, newWorld(t, database(t))) })
		}
	}
}

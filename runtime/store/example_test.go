package store_test

import (
	"context"
	"fmt"
	"log"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

// An operator's tool lists what waits in a store, and decides it.
func ExampleJournal() {
	ctx := context.Background()
	journal := store.NewJournal(store.NewMemory(), store.Options{})

	// A registry parks a request like this when a call needs approval.
	if _, err := journal.Claim(ctx, store.Intent{
		Tool: "close_account", Tenant: "ada", Key: "k1", Approval: true, Preview: new("Would close account 7."),
	}); err != nil {
		log.Fatal(err)
	}

	waiting, err := journal.Waiting(ctx)
	if err != nil {
		log.Fatal(err)
	}
	for _, request := range waiting {
		decided, err := journal.Deny(ctx, request.ID, "olga", "It has open orders.")
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(request.Preview, decided.State, "by", decided.Decision.By)
	}
	// Output: Would close account 7. denied by olga
}

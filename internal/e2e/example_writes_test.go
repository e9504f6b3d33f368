package e2e_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"testing"
	"time"

	billing "github.com/toolgen-dev/toolgen/example/desk"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/store"
	"github.com/toolgen-dev/toolgen/runtime/store/sqlite"
	"github.com/toolgen-dev/toolgen/runtime/store/storetest"
)

// What the snippets on writes take as given.
var (
	bank interface {
		Refund(ctx context.Context, idempotencyKey string, cents int64) (refundID string, err error)
		FindRefund(ctx context.Context, operationID string) (refund struct{ ID string }, found bool, err error)
	}
	budget interface {
		Reserve(tenant string, cents int64) bool
		Return(tenant string, cents int64)
	}

	t                *testing.T
	newEmptyDatabase func(*testing.T) (address string)
	open             func(t *testing.T, address string) store.Store
)

//nolint:errcheck // the manual keeps its defers short
func Example_store() {
	db, err := sqlite.Open("toolgen.db") // or postgres.Open(ctx, pool)
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	reg, err := runtime.New(runtime.WithTools(billing.Tools(h)), runtime.WithStore(db))
	if err != nil {
		log.Fatal(err)
	}
	defer reg.Shutdown(context.Background()) // refuses new writes, and waits until the running ones are stored and audited

	res := reg.Call(ctx, runtime.Call{Name: name, Arguments: raw, Tenant: userID, Conversation: chatID})
	send(res.JSON())
}

func Example_atomic() {
	fmt.Println(billing.Fake{IssueRefundFunc: func(ctx context.Context, in billing.IssueRefundInput) (out billing.IssueRefundOutput, err error) {
		tx := sqlite.Tx(ctx) // or postgres.Tx(ctx); sqlc's New and WithTx take either
		err = tx.QueryRowContext(ctx, `INSERT INTO refunds (order_id, amount_cents) VALUES (?, ?) RETURNING id`,
			in.OrderID, in.AmountCents).Scan(&out.RefundID)
		return out, err
	}})
}

func Example_ownTables() {
	tables, err := sql.Open("sqlite", "toolgen.db?_pragma=busy_timeout(10000)")
	fmt.Println(tables, err)
}

func Example_resendable() {
	fmt.Println(billing.Fake{IssueRefundFunc: func(ctx context.Context, in billing.IssueRefundInput) (out billing.IssueRefundOutput, err error) {
		if _, err := runtime.Resendable(ctx, 24*time.Hour); err != nil { // how long the bank remembers a key
			return out, err
		}
		out.RefundID, err = bank.Refund(ctx, runtime.OperationID(ctx), in.AmountCents)
		return out, err
	}})
}

func Example_spendingCap() {
	spendingCap := runtime.WithToolMiddleware("issue_refund", runtime.OnlyRuns(
		func(ctx context.Context, req runtime.Request, next func(context.Context) runtime.Result) runtime.Result {
			cents := req.Input().(billing.IssueRefundInput).AmountCents
			if !budget.Reserve(req.Call.Tenant, cents) {
				return runtime.Forbid("This is over today's limit on refunds.")
			}
			res := next(ctx)
			if res.Unchanged() { // and not after an unknown outcome, which may have spent it
				budget.Return(req.Call.Tenant, cents)
			}
			return res
		}))
	fmt.Println(runtime.New(spendingCap))
}

func Example_reconciler() {
	reconciler := runtime.WithReconciler(func(ctx context.Context, op runtime.Operation) (runtime.Outcome, error) {
		if op.Tool != "issue_refund" {
			return runtime.Outcome{}, nil // cannot tell
		}
		refund, found, err := bank.FindRefund(ctx, op.ID)
		if err != nil {
			return runtime.Outcome{}, err
		} else if !found {
			return runtime.NotHappened(), nil
		}
		return runtime.Happened(billing.IssueRefundOutput{RefundID: refund.ID}), nil
	})
	fmt.Println(runtime.New(reconciler))
}

func Example_approval() {
	var err error
	if request, ok := res.Approval(); ok { // request.Arguments and request.Preview are what to show
		err = reg.Approve(ctx, request.ID, "on-call") // or reg.Deny(ctx, request.ID, "on-call", reason); then resend the call
	}
	fmt.Println(err)
}

func Example_storeKey() {
	key, err := store.KeyFile("toolgen.db.key") // made on the first run; or take 16 or more random bytes from your secrets
	if err != nil {
		log.Fatal(err)
	}
	reg, err := runtime.New(runtime.WithTools(billing.Tools(h)), runtime.WithStore(db), runtime.WithStoreKey(key))
	fmt.Println(reg, err)
}

func Example_anotherDatabase() {
	storetest.Run(t, func(t *testing.T) func() store.Store {
		address := newEmptyDatabase(t)
		return func() store.Store { return open(t, address) }
	})
}

package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/codec"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

const retention = 72 * time.Hour

type refundInput struct {
	OrderID     string `json:"order_id"`
	AmountCents int64  `json:"amount_cents"`
}

type keyedInput struct {
	refundInput
	Key string `json:"idempotency_key"`
}

type handler = func(context.Context, refundInput) (refundOutput, error)

type refundOutput struct {
	RefundID string `json:"refund_id"`
}

func refund(_ context.Context, in refundInput) (refundOutput, error) {
	return refundOutput{"re_" + in.OrderID}, nil
}

// newCall has a random tenant, key and order, so that no index is spared a random insert.
func newCall() (tenant string, arguments []byte) {
	id := rand.Text()
	return id[:4], fmt.Appendf(nil, `{"idempotency_key":%q,"order_id":%q,"amount_cents":500}`, id, id[12:])
}

// toolgen goes through the whole of Registry.Call, on a store that starts with n records.
func toolgen(db database, n int, atomic bool, handle handler) (write, error) {
	s, err := db.newStore()
	if err != nil {
		return nil, err
	}
	tool := runtime.Declaration[refundInput, refundOutput]{
		Spec: runtime.Spec{
			Name: "issue_refund", Effect: runtime.NonIdempotentWrite, Timeout: 30 * time.Second, KeyArgument: "idempotency_key",
			Identity: []string{"order_id", "amount_cents"}, RepeatWindow: 24 * time.Hour, Retention: retention, Atomic: atomic,
		},
		Input: codec.Struct(func(v *refundInput) []codec.Member {
			return []codec.Member{
				codec.Required("order_id", &v.OrderID, codec.String[string]()),
				codec.Required("amount_cents", &v.AmountCents, codec.Int[int64](codec.Min(1))),
			}
		}),
		Output: codec.Struct(func(v *refundOutput) []codec.Member {
			return []codec.Member{codec.Required("refund_id", &v.RefundID, codec.String[string]())}
		}),
	}
	reg, err := runtime.New(runtime.WithStore(s), runtime.WithTools(runtime.NewToolset(`{"tools":[{"name":"issue_refund"}]}`, tool.Bind(handle, nil))))
	if err != nil {
		return nil, err
	}
	w := func() error {
		tenant, arguments := newCall()
		result := reg.Call(context.Background(), runtime.Call{Name: "issue_refund", Arguments: arguments, Tenant: tenant, Conversation: "c1"})
		if result.IsError() || result.Replayed() {
			return errors.New(result.String())
		}
		return nil
	}
	return w, errors.Join(fill(s, n), db.settle())
}

// fill adds rows of the size and the spread of settled records.
func fill(s store.Store, n int) error {
	data := bytes.Repeat([]byte("x"), 330)
	for n > 0 {
		rows := make([]store.Row, min(n, 20_000))
		for i := range rows {
			rows[i] = store.Row{Version: 1, Data: data, Keep: retention}
			_, _ = rand.Read(rows[i].Key[:])
			_, _ = rand.Read(rows[i].Alias[:])
		}
		if _, err := s.Write(context.Background(), store.Change{Insert: rows}); err != nil {
			return err
		}
		n -= len(rows)
	}
	_, err := s.Sweep(context.Background(), 1) // as it would have done by itself in the time that so many writes take
	return err
}

// plain is two autocommit statements on a table with a primary key. It has no
// lease, and keeps no arguments. Unless it is indexed it also lets an action
// repeat under a new key, and cannot find expired records without a scan.
func plain(db database, indexed bool, handle handler) (write, error) {
	schema := `CREATE TABLE claims (key text PRIMARY KEY, identity text, hash bytea NOT NULL, state text NOT NULL, result bytea, expires bigint)`
	if indexed {
		schema += `; CREATE UNIQUE INDEX claims_identity ON claims (identity); CREATE INDEX claims_expires ON claims (expires)`
	}
	exec, err := db.newTable(schema)
	if err != nil {
		return nil, err
	}
	w := func() error {
		tenant, arguments := newCall()
		var in keyedInput
		if err := json.Unmarshal(arguments, &in); err != nil {
			return err
		}
		key, hash := tenant+"/issue_refund/"+in.Key, sha256.Sum256(arguments)
		if err := exec(`INSERT INTO claims (key, identity, hash, state) VALUES ($1, $2, $3, 'running') ON CONFLICT DO NOTHING`,
			key, tenant+"/"+in.OrderID, hash[:]); err != nil {
			return err
		}
		out, err := handle(context.Background(), in.refundInput)
		if err != nil {
			return err
		}
		result, err := json.Marshal(out)
		if err != nil {
			return err
		}
		return exec(`UPDATE claims SET state = 'done', result = $1, expires = $2 WHERE key = $3`, result, time.Now().Add(retention).Unix(), key)
	}
	for range few {
		if err := w(); err != nil {
			return nil, err
		}
	}
	return w, nil
}

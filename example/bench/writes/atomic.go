package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"

	"github.com/toolgen-dev/toolgen/example/bench/internal/race"
	"github.com/toolgen-dev/toolgen/runtime/store/postgres"
)

// In these races a refund is a row in the database that also holds the records.
const (
	refundsTable = `CREATE TABLE refunds (id bigserial PRIMARY KEY, order_id text NOT NULL, amount_cents bigint NOT NULL)`
	insertRefund = `INSERT INTO refunds (order_id, amount_cents) VALUES ($1, $2) RETURNING 're_' || id`
)

func compareAtomic(db *postgresSchemas) error {
	defer db.close()
	const leastDefault = 4 // of pgxpool
	for _, load := range []struct{ callers, conns int }{{1, leastDefault}, {64, leastDefault}, {64, 64}} {
		db.conns = load.conns
		title := fmt.Sprintf("atomic writes, PostgreSQL, callers: %d, connections: %d, %d writes each", load.callers, load.conns, writesEach)
		if !race.Wanted(title) {
			continue
		}
		var contenders []race.Contender
		for _, c := range []struct {
			name string
			make func(*postgresSchemas) (write, error)
		}{
			{"toolgen", toolgenAtomic},
			{"DBOS", dbosTransaction},
			{"plain claim, refund and record", func(db *postgresSchemas) (write, error) { return plainWithRefund(db, false) }},
			{"plain, identity and expiry indexed", func(db *postgresSchemas) (write, error) { return plainWithRefund(db, true) }},
		} {
			w, err := c.make(db)
			if err == nil {
				_, err = db.latest.Exec(context.Background(), refundsTable)
			}
			if err != nil {
				return err
			}
			contenders = append(contenders, contender(c.name, load.callers, writesEach, w))
		}
		if err := race.Run(title, contenders...); err != nil {
			return err
		}
		db.close() // so that the server has connections for the next race
	}
	return nil
}

func toolgenAtomic(db *postgresSchemas) (write, error) {
	return toolgen(db, few, true, func(ctx context.Context, in refundInput) (out refundOutput, err error) {
		err = postgres.Tx(ctx).QueryRow(ctx, insertRefund, in.OrderID, in.AmountCents).Scan(&out.RefundID)
		return out, err
	})
}

// plainWithRefund is not atomic: its refund commits between the claim and the record.
func plainWithRefund(db *postgresSchemas, indexed bool) (write, error) {
	handle := refund
	w, err := plain(db, indexed, func(ctx context.Context, in refundInput) (refundOutput, error) { return handle(ctx, in) })
	pool := db.latest
	handle = func(ctx context.Context, in refundInput) (out refundOutput, err error) {
		err = pool.QueryRow(ctx, insertRefund, in.OrderID, in.AmountCents).Scan(&out.RefundID)
		return out, err
	}
	return w, err
}

// dbosTransaction is a workflow of one transaction, whose id is the call's key. Its
// data source is DBOS's own database, for which DBOS does least.
func dbosTransaction(db *postgresSchemas) (write, error) {
	pool, err := db.newPool()
	if err != nil {
		return nil, err
	}
	ctx, err := dbos.NewContext(context.Background(), dbos.Config{
		AppName: "bench", SystemDBPool: pool, DatabaseSchema: pool.Config().ConnConfig.RuntimeParams["search_path"], Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return nil, err
	}
	source, err := dbos.NewDataSource(ctx, pool)
	if err != nil {
		return nil, err
	}
	workflow := func(ctx dbos.Context, in refundInput) (refundOutput, error) {
		return dbos.RunAsTransaction(ctx, source, func(ctx context.Context, tx dbos.Tx) (out refundOutput, err error) {
			err = tx.QueryRow(ctx, insertRefund, in.OrderID, in.AmountCents).Scan(&out.RefundID)
			return out, err
		})
	}
	dbos.RegisterWorkflow(ctx, workflow)
	db.closers = append(db.closers, func() { _ = dbos.Shutdown(ctx, 10*time.Second) })
	return func() error {
		tenant, arguments := newCall()
		var in keyedInput
		if err := json.Unmarshal(arguments, &in); err != nil {
			return err
		}
		handle, err := dbos.RunWorkflow(ctx, workflow, in.refundInput, dbos.WithWorkflowID(tenant+"/issue_refund/"+in.Key))
		if err != nil {
			return err
		}
		out, failure := handle.GetResult()
		_, err = json.Marshal(out)
		return errors.Join(failure, err)
	}, dbos.Launch(ctx)
}

package atomic_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/testkit/pgtest"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/store"
	"github.com/toolgen-dev/toolgen/runtime/store/postgres"
)

// Each of two handlers does its first statement before the other does its second.
func TestALostRaceIsRunAgain(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ setting, first, second string }{
		"a serialization failure": {"&default_transaction_isolation=serializable", `SELECT count(*) + %d FROM payments`, `SELECT %d`},
		"a deadlock":              {"&deadlock_timeout=50ms", `SELECT pg_advisory_xact_lock(%d)`, `SELECT pg_advisory_xact_lock(1 - %d)`},
	} {
		s := postgresSite(t, pgtest.URL(t)+c.setting)
		var runs atomic.Int64
		var firsts, calls sync.WaitGroup
		firsts.Add(2)
		r := s.start(func(ctx context.Context, in invoice) (string, error) {
			err := s.exec(ctx, fmt.Sprintf(c.first, in.Number))
			if runs.Add(1) <= 2 {
				firsts.Done()
				firsts.Wait()
			}
			receipt, failure := s.pay(ctx, in)
			if err := errors.Join(err, failure, s.exec(ctx, fmt.Sprintf(c.second, in.Number))); err != nil {
				return "", errors.New("paying: " + err.Error())
			}
			return receipt, nil
		})
		for n := range 2 {
			calls.Go(func() { assert.Equal(t, paid, r.send(fmt.Sprint(n), n).String(), name) })
		}
		calls.Wait()
		assert.Equal(t, 2, s.count(), name)
		assert.Greater(t, runs.Load(), int64(2), name)
	}
}

func TestALostRaceIsRunAgainThoughMiddlewareHidesIt(t *testing.T) {
	t.Parallel()
	const lose = `DO $$ BEGIN RAISE serialization_failure; END $$`
	s := postgresSite(t, pgtest.URL(t))
	for n, statement := range []func(context.Context, pgx.Tx) error{
		func(ctx context.Context, _ pgx.Tx) error { return s.exec(ctx, lose) },
		func(ctx context.Context, tx pgx.Tx) error { return tx.QueryRow(ctx, lose).Scan() },
		func(ctx context.Context, tx pgx.Tx) error {
			rows, _ := tx.Query(ctx, lose)
			_, err := pgx.CollectRows(rows, pgx.RowTo[int])
			return err
		},
		func(ctx context.Context, tx pgx.Tx) error {
			return tx.SendBatch(ctx, &pgx.Batch{QueuedQueries: []*pgx.QueuedQuery{{SQL: lose}}}).Close()
		},
	} {
		runs := 0
		spendingCap := func(ctx context.Context, _ runtime.Request, next func(context.Context) runtime.Result) runtime.Result {
			runs++
			if runs == 1 && statement(ctx, postgres.Tx(ctx)) != nil {
				return runtime.Forbid("The budget could not be checked.")
			}
			return next(ctx)
		}
		r := newReplica(t, s.connect(), toolset(s.pay), runtime.WithMiddleware(runtime.OnlyRuns(spendingCap)))
		assert.Equal(t, paid, r.send(fmt.Sprint(n), n).String(), n)
		assert.Equal(t, 2, runs, n)
	}
}

// The server picks a read as the loser only now and then, so here every other one is.
func TestAReadOfTheStoreThatLosesARaceIsMadeAgain(t *testing.T) {
	t.Parallel()
	pool := newPool(t, pgtest.URL(t))
	s := openOn(t, pool)
	_, err := pool.Exec(t.Context(), `CREATE SEQUENCE reads;
		CREATE OR REPLACE FUNCTION toolgen_read_2(keys uuid[], aliases uuid[]) RETURNS SETOF toolgen_records LANGUAGE plpgsql AS
		$$ BEGIN IF nextval('reads') % 2 = 1 THEN RAISE serialization_failure; END IF; END $$`)
	require.NoError(t, err)
	_, _, err = s.Read(t.Context(), nil, nil)
	assert.NoError(t, err)
}

func TestAHandlerHasAllOfATransactionButItsEnd(t *testing.T) {
	t.Parallel()
	s := postgresSite(t, pgtest.URL(t))
	var kept pgx.Tx
	r := s.start(func(ctx context.Context, _ invoice) (string, error) {
		kept = postgres.Tx(ctx)
		for _, failure := range []error{nil, errReset} {
			err := pgx.BeginFunc(ctx, kept, func(nested pgx.Tx) error {
				_, err := nested.CopyFrom(ctx, pgx.Identifier{"payments"}, []string{"invoice"}, pgx.CopyFromRows([][]any{{1}}))
				return errors.Join(err, failure)
			})
			assert.ErrorIs(t, err, failure)
		}
		objects := kept.LargeObjects()
		_, err := objects.Create(ctx, 0)
		return "paid", err
	})
	assert.Equal(t, paid, r.send("k", 1).String())
	assert.Equal(t, 1, s.count())
	assert.ErrorIs(t, kept.QueryRow(t.Context(), `SELECT`).Scan(), pgx.ErrTxClosed)
	assert.ErrorIs(t, kept.SendBatch(t.Context(), new(pgx.Batch)).Close(), pgx.ErrTxClosed)
}

func TestNoSpellingOfCommitGetsThrough(t *testing.T) {
	t.Parallel()
	s := postgresSite(t, pgtest.URL(t))
	ways := map[string]func(context.Context, pgx.Tx){
		"as a query": func(ctx context.Context, tx pgx.Tx) { _ = tx.QueryRow(ctx, `COMMIT`).Scan() },
		"as rows": func(ctx context.Context, tx pgx.Tx) {
			rows, _ := tx.Query(ctx, `COMMIT`)
			rows.Close()
		},
		"in a batch": func(ctx context.Context, tx pgx.Tx) {
			_ = tx.SendBatch(ctx, &pgx.Batch{QueuedQueries: []*pgx.QueuedQuery{{SQL: `SELECT 1`}, {SQL: `COMMIT`}}}).Close()
		},
		"prepared": func(ctx context.Context, tx pgx.Tx) {
			_, _ = tx.Prepare(ctx, "select one", `COMMIT`)
			_, _ = tx.Exec(ctx, "select one")
		},
		"after a savepoint is rolled back": func(ctx context.Context, tx pgx.Tx) {
			_ = pgx.BeginFunc(ctx, tx, func(nested pgx.Tx) error {
				_, err := nested.Exec(ctx, `SET LOCAL jit = off`)
				return errors.Join(err, errReset)
			})
			_, _ = tx.Exec(ctx, `COMMIT`)
		},
	}
	for _, sql := range []string{
		"end", "COMMIT AND CHAIN", "ROLLBACK AND CHAIN", "SELECT 1; COMMIT;", "-- SELECT 1\nCOMMIT", "--\rCOMMIT --\nSELECT 1", "/* SELECT */ COMMIT",
	} {
		ways[sql] = func(ctx context.Context, tx pgx.Tx) { _, _ = tx.Exec(ctx, sql) }
	}
	var way func(context.Context, pgx.Tx)
	r := s.start(s.payThen(func(ctx context.Context) error {
		way(ctx, postgres.Tx(ctx))
		return nil
	}))
	for name := range ways {
		way = ways[name]
		assert.Equal(t, runtime.CodeToolFailed, r.send("k", 1).Code(), name)
		assert.Zero(t, s.count(), name)
	}
}

func TestAConstraintThatFailsAtCommitIsTheHandlers(t *testing.T) {
	t.Parallel()
	s := postgresSite(t, pgtest.URL(t))
	runs := 0
	r := s.start(func(ctx context.Context, _ invoice) (string, error) {
		runs++
		return "paid", s.exec(ctx, `CREATE TABLE once (n int UNIQUE DEFERRABLE INITIALLY DEFERRED); INSERT INTO once VALUES (1), (1)`)
	})
	assert.Equal(t, runtime.CodeToolFailed, r.send("k", 1).Code())
	assert.Equal(t, 1, runs)
}

func TestTheServerEndsTheTransactionOfASilentProcess(t *testing.T) {
	t.Parallel()
	db := postgresSite(t, pgtest.URL(t)).connect()
	lock := func(limit time.Duration) (store.Transaction, error) {
		tx, err := db.Begin(t.Context(), []store.Key{{1}}, limit)
		require.NoError(t, err)
		_, _, err = tx.Read(t.Context(), nil, nil)
		return tx, err
	}
	silent, err := lock(100 * time.Millisecond)
	require.NoError(t, err)
	defer silent.Rollback()
	assert.Eventually(t, func() bool {
		tx, err := lock(patience)
		tx.Rollback()
		return err == nil
	}, patience, 10*time.Millisecond)
}

func TestAStatementThatOutlivesTheTimeoutHoldsNoResendUp(t *testing.T) {
	t.Parallel()
	s := postgresSite(t, pgtest.URL(t))
	stuck := s.start(s.payThen(func(ctx context.Context) error { return s.exec(ctx, `SELECT pg_sleep(600)`) }),
		func(spec *runtime.Spec) { spec.Timeout = time.Second })
	assert.Equal(t, runtime.CodeTimeout, stuck.send("k", 1).Code())
	assert.Equal(t, paid, s.start(s.pay).send("k", 1).String())
	assert.Equal(t, 1, s.count())
}

func TestHandlersThatExhaustThePoolDoNotStarveTheStore(t *testing.T) {
	t.Parallel()
	const lease, conns = 5 * time.Second, 2
	url := pgtest.URL(t)
	s, pool := postgresSite(t, url), newPool(t, url+fmt.Sprint("&pool_max_conns=", conns))
	holding, release := make(chan struct{}, conns), make(chan struct{})
	busy := newReplica(t, openOn(t, pool), toolset(func(ctx context.Context, _ invoice) (string, error) {
		return "paid", pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
			_, err := tx.Exec(ctx, `INSERT INTO payments VALUES (1)`)
			holding <- struct{}{}
			<-release
			return err
		})
	}, notAtomic), runtime.WithLease(lease))
	var calls sync.WaitGroup
	for n := range conns {
		calls.Go(func() { assert.Equal(t, paid, busy.send(fmt.Sprint(n), n).String()) })
		<-holding
	}
	time.Sleep(lease)
	other := newReplica(t, s.connect(), toolset(s.pay, notAtomic),
		runtime.WithReconciler(func(context.Context, runtime.Operation) (runtime.Outcome, error) { return runtime.NotHappened(), nil }))
	assert.Equal(t, runtime.CodeInProgress, other.send("0", 0).Code())
	close(release)
	calls.Wait()
	assert.Equal(t, conns, s.count())
}

func TestAResendIsAnsweredWhileAtomicHandlersHoldEveryConnection(t *testing.T) {
	t.Parallel()
	s, release := postgresSite(t, pgtest.URL(t)+"&pool_max_conns=1"), make(chan struct{})
	r := s.start(func(ctx context.Context, in invoice) (string, error) {
		if in.Number == 2 {
			<-release
		}
		return s.pay(ctx, in)
	}, func(spec *runtime.Spec) { spec.AnswerWithin = time.Millisecond })
	assert.False(t, r.insist("quick", 1).IsError())
	for range 2 {
		assert.Equal(t, runtime.CodeInProgress, r.send("slow", 2).Code())
	}
	assert.Equal(t, paidReplayed, r.send("quick", 1).String())
	close(release)
	assert.Equal(t, paidReplayed, r.insist("slow", 2).String())
}

// A claim that holds one of the pooler's few connections must not wait for another.
func TestRealPgBouncerWithEveryConnectionHeld(t *testing.T) {
	s := postgresSite(t, pgtest.PooledURL(t)+"&pool_max_conns=16")
	r := s.start(s.payThen(func(context.Context) error { time.Sleep(300 * time.Millisecond); return nil }))
	var callers sync.WaitGroup
	for n := range 16 {
		callers.Go(func() { assert.Equal(t, paid, r.send(fmt.Sprint(n), n).String()) })
	}
	callers.Wait()
}

func TestRealPgBouncerInTransactionMode(t *testing.T) {
	s := postgresSite(t, pgtest.PooledURL(t))
	s.exec = func(ctx context.Context, sql string) error { // with an argument, so that pgx would prepare it
		_, err := postgres.Tx(ctx).Exec(ctx, sql+` RETURNING $1::int`, 1)
		return err
	}
	s.race(16, 10)

	r := s.start(func(context.Context, invoice) (string, error) { return "paid", nil }, notAtomic)
	var callers sync.WaitGroup
	for caller := range 20 {
		callers.Go(func() {
			for n := 100 + 20*caller; n < 120+20*caller; n++ {
				assert.Equal(t, paid, r.send(fmt.Sprint(n), n).String())
				assert.Equal(t, paidReplayed, r.send(fmt.Sprint(n), n).String())
			}
		})
	}
	callers.Wait()
	r.requireNothingWaits()
}

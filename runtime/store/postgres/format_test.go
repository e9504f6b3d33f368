package postgres_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/testkit/formattest"
	"github.com/toolgen-dev/toolgen/internal/testkit/pgtest"
	"github.com/toolgen-dev/toolgen/runtime/store"
	"github.com/toolgen-dev/toolgen/runtime/store/postgres"
)

func restore(t *testing.T, fixture string) (url string) {
	dump, err := os.ReadFile(fixture)
	require.NoError(t, err)
	url = pgtest.URL(t)
	execute(t, url, string(dump))
	return url
}

func TestEveryFormatOpens(t *testing.T) {
	for format := 1; format <= store.Format; format++ {
		fixture := fmt.Sprintf("testdata/format%d.sql", format)
		t.Run(fixture, func(t *testing.T) {
			formattest.Check(t, func() store.Store { return mustOpen(t, restore(t, fixture)) }, true)
		})
	}
}

// The statements are those of format 1, prepared before the upgrade.
func TestARunningReplicaOfFormatOneCanOnlyFinish(t *testing.T) {
	url := restore(t, "testdata/format1.sql")
	older := newPool(t, url+"&pool_max_conns=1")
	run := func(sql string) error {
		_, err := older.Exec(t.Context(), sql, 1)
		return err
	}
	stopped := []string{
		`SELECT key, alias FROM toolgen_read('{}', '{}') LIMIT $1`,
		`SELECT key, alias FROM toolgen_records WHERE shelf <> 0 LIMIT $1`,
		`INSERT INTO toolgen_records (key, version, shelf, written, data, alias) VALUES (md5(random()::text)::uuid, $1, 0, now(), '', NULL)`,
		`SELECT toolgen_write(0, 0, ARRAY[md5(random()::text)::uuid], '{0}', ARRAY[$1::bigint], '{NULL}', '{0}', '{0}', '{""}')`,
	}

	operators, err := postgres.OpenExisting(t.Context(), newPool(t, url))
	require.NoError(t, err)
	write := store.Change{Insert: []store.Row{{Key: store.Key{1}, Version: 1, Data: []byte("x")}, {Key: store.Key{2}, Version: 1, Data: []byte("x")}}}
	_, err = operators.Write(t.Context(), write)
	require.NoError(t, err)
	rows, _, err := operators.Read(t.Context(), []store.Key{{1}}, nil)
	require.NoError(t, err)
	assert.Len(t, rows, 1)
	require.NoError(t, operators.Close())
	for _, sql := range stopped {
		require.NoError(t, run(sql), "an operator's decision stops nobody")
	}

	mustOpen(t, url)
	for _, sql := range stopped {
		assert.ErrorContains(t, run(sql), "does not exist", sql)
	}
	assert.NoError(t, run(`UPDATE toolgen_records SET version = 2, shelf = 0, written = now(), expires = NULL, data = '' WHERE version = $1`))
}

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/journal"
	"github.com/toolgen-dev/toolgen/internal/pgtest"
	"github.com/toolgen-dev/toolgen/runtime/store"
	"github.com/toolgen-dev/toolgen/runtime/store/postgres"
	"github.com/toolgen-dev/toolgen/runtime/store/sqlite"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// An operator runs toolops on a store that an application is using.
type operator struct {
	t       *testing.T
	address string
	app     *journal.Journal
}

func onSQLite(t *testing.T) *operator {
	path := filepath.Join(t.TempDir(), "toolgen.db")
	s, err := sqlite.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return &operator{t, path, journal.New(s, journal.Options{})}
}

func onPostgres(t *testing.T) *operator {
	url := pgtest.URL(t)
	s, err := postgres.Open(t.Context(), pgtest.Pool(t, url))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return &operator{t, url, journal.New(s, journal.Options{})}
}

// runs returns all that a command printed, which must exit with status.
func (o *operator) runs(status int, args ...string) string {
	o.t.Helper()
	var out strings.Builder
	require.Equal(o.t, status, run(o.t.Context(), append(args, "--store", o.address), nil, &out, &out), "%s: %s", args, &out)
	return out.String()
}

func (o *operator) claim(in journal.Intent) journal.Answer {
	o.t.Helper()
	answer, err := o.app.Claim(o.t.Context(), in)
	require.NoError(o.t, err)
	return answer
}

func (o *operator) leaveUnknown(in journal.Intent) string {
	answer := o.claim(in)
	answer.Attempt.Finish(journal.Outcome{State: store.Unknown})
	return answer.Record.ID
}

func refundOf(arguments string) journal.Intent {
	return journal.Intent{Tool: "issue_refund", Tenant: "user_1", Key: "secret" + arguments, Canonical: []byte(arguments), Arguments: []byte(arguments)}
}

func deletionOf(arguments string) journal.Intent {
	in := refundOf(arguments)
	in.Tool, in.Approval, in.Preview = "delete_customer", true, new("Would delete [pii].")
	return in
}

func TestAnOperatorsDay(t *testing.T) {
	for name, open := range map[string]func(*testing.T) *operator{"sqlite": onSQLite, "postgres": onPostgres} {
		t.Run(name, func(t *testing.T) {
			o := open(t)
			assert.Equal(t, "Nothing is waiting.\n", o.runs(0, "list"))
			assert.Equal(t, "[]\n", o.runs(0, "list", "--format", "json"))

			wanted, unwanted, paid, unpaid := deletionOf(`{"id":1}`), deletionOf(`{"id":2}`), refundOf(`{"id":3}`), refundOf(`{"id":4}`)
			ids := []string{o.claim(wanted).Record.ID, o.claim(unwanted).Record.ID, o.leaveUnknown(paid), o.leaveUnknown(unpaid)}
			running := o.claim(refundOf(`{"id":5}`))
			defer running.Attempt.Finish(journal.Outcome{State: store.Released})

			table := o.runs(0, "list")
			assert.Regexp(t, `^ID +STATE +AGE +TOOL +TENANT +ARGUMENTS\n`+ids[0]+` +pending +\d+s +delete_customer +user_1 +\{"id":1\}\n +preview: Would delete \[pii\]\.\n`, table)
			assert.Regexp(t, ids[3]+` +unknown +\d+s +issue_refund +user_1 +\{"id":4\}\n$`, table)
			assert.NotContains(t, table+o.runs(0, "list", "--format", "json"), "secret")
			assert.NotContains(t, o.runs(0, "list", "--tool", "issue_refund"), "delete_customer")
			assert.Contains(t, o.runs(0, "list", "--tenant", "user_2"), "leaves out 4")

			assert.Contains(t, o.runs(0, "approve", ids[0], "--by", "on-call"), "delete_customer for user_1: approved (on-call, ")
			o.runs(0, "deny", ids[1], "--by", "manager", "--reason", "Open orders.")
			assert.Contains(t, o.runs(2, "approve", ids[1], "--by", "on-call"), "already decided: denied by manager")
			o.runs(0, "settle", ids[2], "--by", "on-call", "--happened", "--result", "{\"refund_id\": \r\n\"re_7\"}")
			o.runs(0, "settle", ids[3], "--by", "on-call", "--not-happened")
			assert.Contains(t, o.runs(2, "settle", ids[3], "--by", "on-call", "--happened"), "nothing with this id")
			assert.Contains(t, o.runs(2, "settle", running.Record.ID, "--by", "on-call", "--not-happened"), "may still be running")
			assert.Equal(t, "Nothing is waiting.\n", o.runs(0, "list"))

			assert.Equal(t, "Open orders.", o.claim(unwanted).Record.Decision.Reason)
			assert.Equal(t, `{"refund_id":"re_7"}`, string(o.claim(paid).Result))
			for _, in := range []journal.Intent{wanted, unpaid} {
				answer := o.claim(in)
				require.Equal(t, journal.Run, answer.Verdict)
				answer.Attempt.Finish(journal.Outcome{State: store.Succeeded})
			}

			var decided []store.Record
			require.NoError(t, json.Unmarshal([]byte(o.runs(0, "list", "--decided", "--format", "json")), &decided))
			require.Len(t, decided, 4)
			for i, by := range []string{"on-call", "manager", "on-call", "on-call"} {
				assert.Equal(t, [2]string{ids[i], by}, [2]string{decided[i].ID, decided[i].Decision.By})
				assert.WithinDuration(t, time.Now(), decided[i].Decision.At, 5*time.Minute)
			}
			assert.Regexp(t, ids[3]+` +not happened +on-call +20\S+Z +issue_refund +user_1 +\{"id":4\}\n$`, o.runs(0, "list", "--decided"))
		})
	}
}

func TestStoredTextCannotDriveTheTerminal(t *testing.T) {
	o, in := onSQLite(t), deletionOf("{\"note\":\"\u009b2J\u202e\x7f\"}")
	in.Tenant, in.Preview = "a\x1b[2J\tb\nc\x00", new("fine\rforged"+strings.Repeat("é", maxCell))
	id := o.claim(in).Record.ID
	table, listed := o.runs(0, "list"), o.runs(0, "list", "--format", "json")
	assert.Equal(t, 3, strings.Count(table, "\n"))
	assert.Contains(t, table, "cut short")
	printed := table + listed + o.runs(0, "deny", id, "--by", "o\x1b", "--reason", "\a") + o.runs(2, "approve", id, "--by", "o") + o.runs(0, "list", "--decided")
	assert.NotRegexp(t, "[\x00-\t\v-\x1f\x7f\u009b\u202e]", printed)

	var records []store.Record
	require.NoError(t, json.Unmarshal([]byte(listed), &records))
	assert.Equal(t, in.Tenant, records[0].Tenant)
	assert.JSONEq(t, string(in.Arguments), string(records[0].Arguments))
}

func TestTheWrongStoreIsNeverAnEmptyOne(t *testing.T) {
	t.Setenv("TOOLGEN_STORE", "")
	dir := t.TempDir()
	for address, want := range map[string]string{
		filepath.Join(dir, "typo.db"): "typo.db",
		"mysql://root:hunter2@db/app": "not a mysql:// one",
		"":                            "--store",
	} {
		printed := (&operator{t: t, address: address}).runs(2, "list")
		assert.Contains(t, printed, want)
		assert.NotContains(t, printed, "hunter2")
	}
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, entries)
	assert.Contains(t, (&operator{t: t, address: pgtest.URL(t)}).runs(2, "list"), "no toolgen store")
}

func TestMisuseDecidesNothing(t *testing.T) {
	o := onSQLite(t)
	id := o.leaveUnknown(refundOf(`{}`))
	for want, args := range map[string][]string{
		"either --happened": {"settle", id},
		"or --not-happened": {"settle", id, "--happened", "--not-happened"},
		"has no --result":   {"settle", id, "--not-happened", "--result", "{}"},
		"is not JSON":       {"settle", id, "--happened", "--result", "{refund: 1}"},
		"is not UTF-8":      {"settle", id, "--happened", "--result", "\"\xff\""},
		"needs the name":    {"settle", id, "--happened", "--by", " "},
		"starts with apr_":  {"approve", id},
		"table or json":     {"list", "--format", "yaml"},
	} {
		assert.Contains(t, o.runs(2, args...), want)
	}
	t.Setenv("TOOLGEN_STORE", o.address)
	o.address = ""
	assert.Contains(t, o.runs(0, "list"), id)
}

func TestRoundAge(t *testing.T) {
	for want, age := range map[string]time.Duration{"0s": time.Millisecond, "1m5s": 65 * time.Second, "2h1m": 7290 * time.Second, "3d1h": 73 * time.Hour} {
		assert.Equal(t, want, roundAge(age))
	}
}

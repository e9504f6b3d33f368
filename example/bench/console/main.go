// Console times the console's pages on a small store and on a large one, and
// the operator's commands on a usual store and on ten times as much.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/toolgen-dev/toolgen/example/bench/internal/race"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/testkit/counter"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/console"
	"github.com/toolgen-dev/toolgen/runtime/store/sqlite"
)

const callers = 64

func main() {
	flag.Parse()
	dir, err := os.MkdirTemp("", "toolgen-bench")
	if err == nil {
		err = errors.Join(run(dir), os.RemoveAll(dir))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(dir string) error { return errors.Join(racePages(dir), raceCommands(dir)) }

func racePages(dir string) error {
	paths := lists.Keep([]string{"/", "/?tenant=user_1", "/?state=unknown", "/decisions", "/call?id="}, func(path string) bool { return race.Wanted("console: " + path) })
	if len(paths) == 0 {
		return nil
	}
	small, large := race.Must(fill(filepath.Join(dir, "small.db"), 100, 100)), race.Must(fill(filepath.Join(dir, "large.db"), 100_000, 1000))
	for _, path := range paths {
		err := race.Run("console: "+path,
			race.Contender{Name: "100 records, 100 waiting", Run: small.visit(path)},
			race.Contender{Name: "100,000 records, 1,000 waiting", Run: large.visit(path)})
		if err != nil {
			return err
		}
	}
	return nil
}

type site struct {
	store, audit string // paths
	reg          *runtime.Registry
	calls        atomic.Int64
	page         http.Handler
	id           string // of a waiting call
}

func (s *site) visit(path string) func() error {
	if path == "/call?id=" {
		path += s.id
	}
	return func() error {
		reply := httptest.NewRecorder()
		s.page.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, path, nil))
		if reply.Code != http.StatusOK {
			return fmt.Errorf("status %d: %s", reply.Code, reply.Body)
		}
		return nil
	}
}

// lostNote makes a refund's outcome unknown.
const lostNote = "lost"

func issueRefund(_ context.Context, in counter.Request) (counter.IssueRefundOutput, error) {
	if *in.Note == lostNote {
		return counter.IssueRefundOutput{}, errors.New("the reply was lost")
	}
	return counter.IssueRefundOutput{RefundID: "re_1"}, nil
}

func (s *site) send(tool, note string) runtime.Result {
	n := s.calls.Add(1)
	return s.reg.Call(context.Background(), runtime.Call{
		Name: tool, Tenant: fmt.Sprint("user_", n%2), IdempotencyKey: fmt.Sprint(n), Arguments: fmt.Appendf(nil, `{"id":%d,"note":%q}`, n, note),
	})
}

// fill makes a store with calls that are done and calls that wait, and as many that were denied.
func fill(path string, done, waiting int) (*site, error) {
	s := &site{store: path, audit: path + ".jsonl"}
	s.reg = race.Must(runtime.New(
		runtime.WithTools(counter.Tools(&counter.Fake{IssueRefundFunc: issueRefund})), runtime.WithStore(race.Must(sqlite.Open(path))),
		runtime.WithAudit(race.Must(os.Create(s.audit))), runtime.WithLogger(slog.New(slog.DiscardHandler)),
	))
	var group errgroup.Group
	group.SetLimit(callers)
	for range done {
		group.Go(func() error {
			if result := s.send("issue_refund", ""); result.IsError() {
				return errors.New(result.String())
			}
			return nil
		})
	}
	for range waiting {
		s.id = s.pending()
		if err := s.reg.Deny(context.Background(), s.pending(), "manager", "No."); err != nil {
			return nil, err
		}
	}
	s.page = race.Must(console.New(s.reg, console.Options{User: func(*http.Request) string { return "on-call" }, AuditFiles: []string{s.audit}}))
	return s, group.Wait()
}

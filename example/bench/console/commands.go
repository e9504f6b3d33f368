package main

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/toolgen-dev/toolgen/example/bench/internal/race"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

const usualWaiting = 100

// raceCommands times the operator's commands as whole processes, and the page that reads the audit file.
func raceCommands(dir string) error {
	program := filepath.Join(dir, "toolops")
	if out, err := exec.Command("go", "build", "-C", "../..", "-o", program, "./cmd/toolops").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	sites := map[int]*site{}
	for _, waiting := range []int{usualWaiting, 10 * usualWaiting} {
		sites[waiting] = race.Must(fill(filepath.Join(dir, fmt.Sprint(waiting, ".db")), 10*waiting, waiting))
	}
	const unit = "waiting, 10 times as many done"
	scale := func(title string, args func(*site) []string) error {
		return race.Scale("toolops "+title, usualWaiting, unit, func(waiting int) func() error {
			return func() error {
				out, err := exec.Command(program, args(sites[waiting])...).CombinedOutput()
				if err != nil {
					return fmt.Errorf("%w: %.500s", err, out)
				}
				return nil
			}
		})
	}
	return errors.Join(
		scale("list", func(s *site) []string { return []string{"list", "--store", s.store} }),
		scale("list --decided --format json", func(s *site) []string { return []string{"list", "--decided", "--format", "json", "--store", s.store} }),
		scale("approve", func(s *site) []string { return []string{"approve", s.pending(), "--by", "manager", "--store", s.store} }),
		scale("deny", func(s *site) []string { return []string{"deny", s.pending(), "--by", "manager", "--store", s.store} }),
		scale("settle", func(s *site) []string { return []string{"settle", s.unknown(), "--happened", "--store", s.store} }),
		scale("audit --list", func(s *site) []string { return []string{"audit", s.audit, "--list"} }),
		scale("audit --html", func(s *site) []string { return []string{"audit", s.audit, "--html", s.audit + ".html"} }),
		race.Scale("toolops console: /activity", usualWaiting, unit, func(waiting int) func() error { return sites[waiting].visit("/activity") }),
	)
}

// pending makes a call that waits for approval, and returns its id.
func (s *site) pending() string {
	request, _ := s.send("delete_customer", "").Approval()
	return request.ID
}

// unknown makes a call whose outcome is unknown, and returns its id.
func (s *site) unknown() string {
	return jsontree.MustParse(s.send("issue_refund", lostNote).String()).Get("details").Get("operation_id").Str()
}

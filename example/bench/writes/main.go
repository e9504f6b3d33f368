// Writes races toolgen's durable write path against the least that anyone would
// write by hand: one statement to claim a key and one to record the result, at
// the same durability. It also races atomic writes against DBOS.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"sync"

	"github.com/toolgen-dev/toolgen/example/bench/internal/race"
	"github.com/toolgen-dev/toolgen/internal/testkit/pgtest"
)

var records = flag.Int("records", 1_000_000, "how many records the full store holds")

const (
	few        = 1000 // records in the other stores, at the start
	writesEach = 32   // for each caller, in one run
)

// A write makes one refund that has not been made before.
type write func() error

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	dir, err := os.MkdirTemp("", "toolgen-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := compare("SQLite", &sqliteFiles{dir: dir}); err != nil {
		return err
	}
	server, err := pgtest.Start("max_connections=300") // four contenders with 64 each
	if errors.Is(err, pgtest.ErrNotInstalled) {
		fmt.Println("PostgreSQL is left out:", err)
		return nil
	} else if err != nil {
		return err
	}
	defer server.Stop()
	if err := compareAtomic(&postgresSchemas{server: server}); err != nil {
		return err
	}
	return compare("PostgreSQL", &postgresSchemas{server: server, conns: 64})
}

func compare(name string, db database) error {
	defer db.close()
	for _, callers := range []int{1, 64} {
		title := fmt.Sprintf("durable writes, %s, callers: %d, %d writes each", name, callers, writesEach)
		if !race.Wanted(title) {
			continue
		}
		ours, err := toolgen(db, few, false, refund)
		if err != nil {
			return err
		}
		bare, err := plain(db, false, refund)
		if err != nil {
			return err
		}
		indexed, err := plain(db, true, refund)
		if err != nil {
			return err
		}
		if err := race.Run(title, contender("toolgen", callers, writesEach, ours), contender("plain", callers, writesEach, bare),
			contender("plain, identity and expiry indexed", callers, writesEach, indexed)); err != nil {
			return err
		}
	}
	return compareSizes(name, db)
}

// compareSizes has runs so long that each holds a checkpoint of SQLite's, which a median
// would otherwise hide. Several small stores share a run, so that they stay small.
func compareSizes(name string, db database) error {
	const parts = 4
	each := map[int]int{1: 512, 64: writesEach}
	title := func(callers int) string {
		return fmt.Sprintf("durable writes by records at the start, %s, callers: %d, %d writes each", name, callers, parts*each[callers])
	}
	if !race.Wanted(title(1)) && !race.Wanted(title(64)) {
		return nil
	}
	full, err := toolgen(db, *records, false, refund)
	if err != nil {
		return err
	}
	for _, callers := range []int{1, 64} {
		small := make([]write, parts)
		for i := range small {
			if small[i], err = toolgen(db, few, false, refund); err != nil {
				return err
			}
		}
		if err := race.Run(title(callers), contender(fmt.Sprint(few), callers, each[callers], small...),
			contender(fmt.Sprint(*records), callers, each[callers], slices.Repeat([]write{full}, parts)...)); err != nil {
			return err
		}
	}
	return nil
}

// contender has its callers make so many of each kind of write, one kind after another.
func contender(name string, callers, each int, writes ...write) race.Contender {
	return race.Contender{Name: name, Run: func() error {
		errs := make([]error, callers)
		for _, w := range writes {
			var group sync.WaitGroup
			for i := range callers {
				group.Go(func() {
					for n := 0; n < each && errs[i] == nil; n++ {
						errs[i] = w()
					}
				})
			}
			group.Wait()
		}
		return errors.Join(errs...)
	}}
}

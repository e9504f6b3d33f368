// Package race times contenders against each other in one process. They take
// turns in every round, so that a machine's changes of pace hit all alike, and
// ratios are taken within a round.
package race

import (
	"flag"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"
)

var (
	rounds = flag.Int("rounds", 9, "how often each contender is timed")
	lap    = flag.Duration("lap", 100*time.Millisecond, "how long each timing lasts, at least")
	only   = flag.String("only", "", "run just the races whose title has this in it")
)

// A Contender is one way to do the job.
type Contender struct {
	Name string
	// Run does the job once.
	Run func() error
}

// Wanted reports whether the command line asks for the race with this title.
func Wanted(title string) bool { return strings.Contains(title, *only) }

// Run times the contenders, and prints each one's median time and the median of
// how many times as long it took as the first.
func Run(title string, contenders ...Contender) error {
	if !Wanted(title) {
		return nil
	}
	times := make([][]float64, len(contenders))
	allocations := make([]float64, len(contenders))
	for round := range *rounds {
		for turn := range contenders {
			i := (turn + round) % len(contenders)
			each, allocated, err := measure(contenders[i].Run)
			if err != nil {
				return fmt.Errorf("%s: %s: %w", title, contenders[i].Name, err)
			}
			times[i], allocations[i] = append(times[i], each), allocated
		}
	}
	fmt.Println(title)
	for i, c := range contenders {
		ratios := make([]float64, *rounds)
		for round := range ratios {
			ratios[round] = times[i][round] / times[0][round]
		}
		fmt.Printf("  %-34s %10s %9.0f allocs %8.2fx\n", c.Name, threeDigits(median(times[i])), allocations[i], median(ratios))
	}
	return nil
}

// measure returns the nanoseconds and allocations of one run.
func measure(run func() error) (each, allocations float64, err error) {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	runs, start := 0, time.Now()
	for batch := 1; runs == 0 || time.Since(start) < *lap; batch = 1 + runs/8 {
		for range batch {
			if err := run(); err != nil {
				return 0, 0, err
			}
		}
		runs += batch
	}
	elapsed := time.Since(start)
	runtime.ReadMemStats(&after)
	return float64(elapsed) / float64(runs), float64(after.Mallocs-before.Mallocs) / float64(runs), nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func threeDigits(nanoseconds float64) time.Duration {
	d, unit := time.Duration(nanoseconds), time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}

package auditreport

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/audit"
)

// A tally counts calls. Latencies are kept to the three digits that a report
// prints, which bounds their number and leaves percentiles exact as printed.
type tally struct {
	Calls, Errors int
	latencies     map[time.Duration]int
}

func (t *tally) add(r *audit.Record) {
	t.Calls++
	if r.Status == audit.StatusError {
		t.Errors++
	}
	t.addLatency(threeDigits(r.Latency), 1)
}

func (t *tally) addLatency(d time.Duration, n int) {
	if t.latencies == nil {
		t.latencies = map[time.Duration]int{}
	}
	t.latencies[d] += n
}

func (t *tally) merge(other *tally) {
	t.Calls += other.Calls
	t.Errors += other.Errors
	for d, n := range other.latencies {
		t.addLatency(d, n)
	}
}

func threeDigits(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}

// Percentile returns the least latency that p percent of the calls were within.
func (t *tally) Percentile(p int) time.Duration {
	rank := (t.Calls*p + 99) / 100
	for _, d := range slices.Sorted(maps.Keys(t.latencies)) {
		if rank -= t.latencies[d]; rank <= 0 {
			return d
		}
	}
	return 0
}

// ErrorRate returns the errors as a percentage of the calls.
func (t *tally) ErrorRate() string { return percent(t.Errors, t.Calls) }

// A ranking counts names. Past maxNames, new ones are counted together.
type ranking map[string]int

const maxNames = 1000

func (r ranking) add(name string) {
	if _, known := r[name]; !known && len(r) >= maxNames {
		name = "(others)"
	}
	r[name]++
}

type rank struct {
	Name  string
	Count int
}

// Top returns the n commonest names, commonest first.
func (r ranking) Top(n int) []rank {
	var ranks []rank
	for name, count := range r {
		ranks = append(ranks, rank{name, count})
	}
	slices.SortFunc(ranks, func(a, b rank) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Name, b.Name)) })
	return ranks[:min(n, len(ranks))]
}

// A series tallies calls over time, in steps that widen as the period grows.
type series struct {
	level       int // index in steps
	first, last int64
	tallies     map[int64]*tally // by the Unix time at which a step starts
}

const (
	maxSteps = 100
	hour     = 60 * 60
	day      = 24 * hour
)

// steps are in seconds. Each divides the next, so that tallies merge exactly.
var steps = []int64{1, 5, 15, 60, 300, 900, hour, 3 * hour, 6 * hour, day, 7 * day, 28 * day, 364 * day, 36400 * day}

func (s *series) step() int64 { return steps[s.level] }

func (s *series) startOf(at int64) int64 { return at - (at%s.step()+s.step())%s.step() }

func (s *series) add(r *audit.Record) {
	at := r.Time.Unix()
	if s.tallies == nil {
		s.first, s.last, s.tallies = at, at, map[int64]*tally{}
	}
	s.first, s.last = min(s.first, at), max(s.last, at)
	for (s.last-s.first)/s.step() >= maxSteps && s.level+1 < len(steps) {
		narrow := s.tallies
		s.level++
		s.tallies = map[int64]*tally{}
		for start, t := range narrow {
			s.at(start).merge(t)
		}
	}
	s.at(at).add(r)
}

func (s *series) at(at int64) *tally {
	start := s.startOf(at)
	if s.tallies[start] == nil {
		s.tallies[start] = new(tally)
	}
	return s.tallies[start]
}

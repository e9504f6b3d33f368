package defs

import (
	"math"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"cuelang.org/go/cue/token"
)

// Limits that turn runaway definitions into a refusal.
const (
	maxValuesVariable = "TOOLGEN_MAX_VALUES"
	defaultMaxValues  = 2_000_000
	maxNesting        = 100 // types inside types, within one definition

	// What cannot be counted beforehand is measured.
	liveBytesPerValue = 750 // the collector lets that double
	heapLeeway        = 256 << 20
	timePerValue      = 30 * time.Microsecond // beyond the first minute
	maxStack          = 128 << 20             // Go ends the process at 1 GB
	watchInterval     = 10 * time.Millisecond
)

// runaway is the problem of a load that was given up, for as long as CUE is at work on it.
var runaway atomic.Pointer[problem]

// supervise runs work, and gives up waiting for it once it passes a limit.
func (s *sources) supervise(work func()) *problem {
	if earlier := runaway.Load(); earlier != nil {
		return earlier
	}
	const overflowHint = "look for a struct that is joined to a bound such as >=1, or that calls close on itself"
	overflow, excess := s.problem(s.clause(), overflowHint, "CUE's evaluator recurses without end on this package"), s.tooManyValues(s.clause())
	heap, stack := memoryInUse()
	mostHeap, mostStack := heap+float64(s.limit)*liveBytesPerValue+heapLeeway, stack+maxStack
	deadline := time.Now().Add(time.Minute + time.Duration(min(s.limit, math.MaxInt32))*timePerValue)

	done := make(chan struct{})
	go func() {
		work()
		close(done)
		runaway.CompareAndSwap(excess, nil)
	}()
	for heap < mostHeap && stack < mostStack && time.Now().Before(deadline) {
		select {
		case <-done:
			return nil
		case <-time.After(watchInterval):
			heap, stack = memoryInUse()
		}
	}
	found := choose(stack < mostStack, excess, overflow)
	runaway.Store(found)
	return found
}

func memoryInUse() (heap, stack float64) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return float64(samples[0].Value.Uint64()), float64(samples[1].Value.Uint64())
}

func (s *sources) tooManyValues(at token.Pos) *problem {
	return s.problem(at, "give repeated parts a #Definition and refer to it without &, do not multiply loops or unions, or raise "+maxValuesVariable,
		"the definitions expand to too many values: the limit is %d", s.limit)
}

// spend counts work that the count of the syntax could not foresee.
func (l *loader) spend(steps int) {
	l.steps += steps
	if l.steps > l.limit {
		l.giveUp(l.tooManyValues(l.at))
	}
}

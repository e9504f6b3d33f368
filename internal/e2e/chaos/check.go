package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

// findings are what a run did, and what it found.
type findings struct {
	actions, calls, lost, zombies, kills, crashes int

	effects, done, unknown int
	reconciled             int // acknowledged while the store was down, by a worker that then died

	mu     sync.Mutex
	faults map[string][]int // the actions that have each
}

const (
	duplicated  = "duplicate effects"
	falselyDone = "calls answered as done that were not"
	forgotten   = "acknowledged results lost"
	vanished    = "actions neither done nor listed as unknown"
	misled      = "actions with a reply that made no sense"
)

var allFaults = []string{duplicated, falselyDone, forgotten, vanished, misled} // the worst first

func (f *findings) blame(fault string, a *action) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.faults[fault] = append(f.faults[fault], a.number)
}

func (f *findings) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "  %d actions in %d calls; %d kills, %d database crashes, %d lost replies, %d stale attempts woken\n",
		f.actions, f.calls, f.kills, f.crashes, f.lost, f.zombies)
	fmt.Fprintf(&text, "  %d effects; %d actions done, %d listed as unknown; %d results came back by reconciling\n",
		f.effects, f.done, f.unknown, f.reconciled)
	for _, fault := range allFaults {
		fmt.Fprintf(&text, "  %s: %d\n", fault, len(f.faults[fault]))
	}
	return text.String()
}

func (f *findings) verdict() error {
	for _, fault := range allFaults {
		if actions := f.faults[fault]; len(actions) > 0 {
			return fmt.Errorf("%s, such as action %d", fault, actions[0])
		}
	}
	return nil
}

// unrecorded returns the operations whose workers knew that the store had missed their outcome.
func (d *driver) unrecorded() (map[string]bool, error) {
	log, err := os.ReadFile(d.site.Log)
	operations := map[string]bool{}
	for _, match := range regexp.MustCompile(`not recorded yet" operation=(\w+)`).FindAllSubmatch(log, -1) {
		operations[string(match[1])] = true
	}
	return operations, err
}

func (d *driver) readLedger(ctx context.Context) (effects []effect, err error) {
	err = d.inspect(func(_ *runtime.Registry, l ledger) (err error) {
		effects, err = l.read(ctx, "")
		return err
	})
	return effects, err
}

// check resends every action that is not listed as unknown, and reads the ledger.
func (d *driver) check(ctx context.Context, actions []*action) (*findings, error) {
	f := &findings{
		actions: d.actions, calls: int(d.calls.Load()), lost: int(d.lost.Load()), zombies: int(d.zombies.Load()),
		kills: d.kills, crashes: d.crashes, faults: map[string][]int{},
	}
	listed, err := d.listUnknown(ctx)
	if err != nil {
		return nil, err
	}
	unrecorded, err := d.unrecorded()
	if err != nil {
		return nil, err
	}
	effects, err := d.readLedger(ctx)
	if err != nil {
		return nil, err
	}

	var resent []*action
	for _, a := range actions {
		operation, isListed := listed[a.number]
		switch {
		case isListed && d.atomic:
			f.blame(misled, a)
		case isListed && !a.confirmed:
			f.unknown++
			continue
		case isListed && !slices.ContainsFunc(effects, func(e effect) bool { return e.operation == operation }):
			// A second claim, made without the store key, whose worker died before it could take it back.
		case isListed && unrecorded[operation]:
			f.reconciled++
		case isListed: // its worker believed the result to be recorded
			f.blame(forgotten, a)
		}
		resent = append(resent, a)
	}
	if err := each(ctx, resent, f.resend); err != nil {
		return nil, err
	}
	if effects, err = d.readLedger(ctx); err != nil {
		return nil, err
	}
	paidLess := f.count(effects, actions, listed)
	return f, each(ctx, paidLess, f.payMore)
}

// resend sends a new key, and then each that has had a result.
func (f *findings) resend(ctx context.Context, a *action) error {
	a.toldDone, a.confirmed = a.confirmed, false
	given := maps.Clone(a.receipts)
	a.insist(ctx, a.newKey())
	for key, receipt := range given {
		r := a.insist(ctx, key)
		otherDefault := r.Error == runtime.CodeIdempotencyKeyReused && r.Details.State == string(store.Succeeded)
		if !otherDefault && (!r.Replayed || r.Result.Receipt != receipt) {
			f.blame(forgotten, a)
		}
	}
	return ctx.Err()
}

// count returns some of the actions that were done once, at the earlier default.
func (f *findings) count(effects []effect, actions []*action, listed map[int]string) (paidLess []*action) {
	f.effects = len(effects)
	byAction := map[int][]effect{}
	for _, e := range effects {
		byAction[e.action] = append(byAction[e.action], e)
	}
	for _, a := range actions {
		switch made := byAction[a.number]; {
		case len(made) > 1:
			f.blame(duplicated, a)
		case len(made) == 0 && (a.confirmed || a.toldDone), len(made) == 1 && !a.agreesWith(made[0]):
			f.blame(falselyDone, a)
		case len(made) == 1 && a.confirmed:
			f.done++
			if made[0].cents == oldCents && a.number%5 == 0 {
				paidLess = append(paidLess, a)
			}
		case listed[a.number] == "":
			f.blame(vanished, a)
		}
		if len(a.strange) > 0 {
			f.blame(misled, a)
		}
	}
	return paidLess
}

// agreesWith reports whether e is what the action asked for, and was told of.
func (a *action) agreesWith(e effect) bool {
	for _, given := range a.receipts {
		if given != e.receipt {
			return false
		}
	}
	return a.cents == 0 || a.cents == e.cents
}

// payMore asks for the new default in so many words, which is another action.
func (f *findings) payMore(ctx context.Context, a *action) error {
	a.cents = newCents
	if r := a.insist(ctx, a.newKey()); r.Status != "ok" || r.Replayed {
		f.blame(falselyDone, a)
	}
	return ctx.Err()
}

// listUnknown returns the ids of the unknown operations, by action.
func (d *driver) listUnknown(ctx context.Context) (map[int]string, error) {
	var records []store.Record
	err := d.inspect(func(reg *runtime.Registry, _ ledger) (err error) {
		records, err = reg.Waiting(ctx)
		return err
	})
	listed := map[int]string{}
	for _, r := range records {
		number, err := strconv.Atoi(r.Conversation)
		if err != nil {
			return nil, err
		}
		listed[number] = r.ID
	}
	return listed, err
}

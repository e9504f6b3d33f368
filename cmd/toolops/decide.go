package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/toolgen-dev/toolgen/internal/account"
	"github.com/toolgen-dev/toolgen/internal/display"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/audit"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

func newApproveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "approve ID",
		Short: "Let a pending call run once",
		Long: `Let a pending call run once. Nothing runs now: the call runs when it is next
sent with the same arguments, within 24 hours.`,
		Example: `  toolops approve apr_4f1c0b9e2d7a6c35e08b1d42 --store toolgen.db`,
	}
	return deciding(cmd, "apr_", "pending call", func(reg *runtime.Registry, _, id, by string) error {
		return reg.Approve(cmd.Context(), id, by)
	})
}

func newDenyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "deny ID",
		Short: "Refuse a pending call, or withdraw an approval that has not been used",
		Long: `Refuse a pending call, or withdraw an approval that has not been used. For 24
hours the same call in the same conversation is answered with APPROVAL_DENIED.`,
		Example: `  toolops deny apr_4f1c0b9e2d7a6c35e08b1d42 --reason "The account has open orders." --store toolgen.db`,
	}
	reason := cmd.Flags().String("reason", "", "why; the model is told this `text`")
	return deciding(cmd, "apr_", "pending call", func(reg *runtime.Registry, _, id, by string) error {
		return reg.Deny(cmd.Context(), id, by, *reason)
	})
}

func newSettleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "settle ID (--happened | --not-happened)",
		Short: "Record what became of a call whose outcome is unknown",
		Long: `Record what became of a call whose outcome is unknown. Look in the downstream
system first: the id is the one that the handler gave it as an idempotency key.

After --happened a resend is replayed. After --not-happened a resend runs, so a
wrong ruling means a second effect.`,
		Example: `  toolops settle op_9b2e61d04c8f7a13c5d7e902 --happened --result '{"refund_id":"re_7"}' --store toolgen.db
  toolops settle op_9b2e61d04c8f7a13c5d7e902 --not-happened --reason "Not in the bank's log." --store toolgen.db`,
	}
	happened := cmd.Flags().Bool("happened", false, "the action took effect")
	notHappened := cmd.Flags().Bool("not-happened", false, "the action took no effect, and never will")
	result := cmd.Flags().String("result", "", "the tool's output as `JSON`, for a resend to replay")
	reason := cmd.Flags().String("reason", "", "how you know; this `text` is kept with the decision")
	outputs := addToolsFlag(cmd)
	return deciding(cmd, "op_", "unknown call", func(reg *runtime.Registry, address, id, by string) error {
		outcome := runtime.Happened(nil)
		switch {
		case *happened == *notHappened:
			return errors.New("settle needs either --happened or --not-happened")
		case *notHappened && *result != "":
			return errors.New("an action that did not happen has no --result")
		case *notHappened:
			outcome = runtime.NotHappened()
		case !utf8.ValidString(*result):
			return errors.New("--result is not UTF-8")
		case cmd.Flags().Changed("result"):
			var output json.RawMessage
			if err := json.Unmarshal([]byte(*result), &output); err != nil {
				return fmt.Errorf("--result is not JSON: %w", err)
			}
			if call, err := reg.Lookup(cmd.Context(), id); err == nil && call.State == store.Unknown { // else Settle says why not
				if err := outputs.check(address, call.Tool, output, cmd.ErrOrStderr()); err != nil {
					return err
				}
			}
			outcome = runtime.Happened(output)
		}
		err := reg.Settle(cmd.Context(), id, by, outcome.Because(*reason))
		if errors.Is(err, store.ErrStillRunning) {
			return fmt.Errorf("%w; wait for it, or stop its process and let its lease lapse", err)
		}
		return err
	})
}

// deciding completes a command that takes the id of a call, which starts with prefix.
func deciding(cmd *cobra.Command, prefix, what string, decide func(reg *runtime.Registry, address, id, by string) error) *cobra.Command {
	by, stores := byFlag(cmd), addStoreFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 || !strings.HasPrefix(args[0], prefix) {
			return errors.New(cmd.Name() + " takes the id of one " + what + ", which starts with " + prefix + "; see toolops list")
		}
		address, err := storeOfCall(cmd, stores, args[0])
		if err != nil {
			return err
		}
		return stores.with(cmd, address, func(reg *runtime.Registry) error { return decide(reg, address, args[0], *by) })
	}
	return cmd
}

// storeOfCall returns the store that is named, or else the default one that has a call.
func storeOfCall(cmd *cobra.Command, stores *storeFlags, id string) (string, error) {
	addresses, err := stores.addresses()
	if err != nil || stores.named() != "" {
		return stores.named(), err
	}
	var faults []error
	for _, address := range addresses {
		err := stores.with(cmd, address, func(reg *runtime.Registry) error {
			_, err := reg.Lookup(cmd.Context(), id)
			return err
		})
		if err == nil {
			return address, nil
		}
		if !errors.Is(err, store.ErrNotFound) {
			faults = append(faults, fmt.Errorf("%s: %w", address, err))
		}
	}
	return "", errors.Join(append(faults, fmt.Errorf("no default store of toolops serve has %s; name its store with --store", id))...)
}

// byFlag adds --by, the name that a decision is recorded under.
func byFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("by", cmp.Or(os.Getenv("SUDO_USER"), account.Name()), "`name` of whoever decides")
}

// decisionPrinter confirms each decision that is made.
func decisionPrinter(out io.Writer) runtime.ObserverFunc {
	return func(_ context.Context, r audit.Record) error {
		words := display.StateOf(r.Approval.State)
		_, err := fmt.Fprintln(out, display.Clean(fmt.Sprintf("%s for %s: %s (%s, %s). %s",
			r.Tool, r.Tenant, words.Name, r.Approval.By, r.Time.Format(time.RFC3339), words.Consequence)))
		return err
	}
}

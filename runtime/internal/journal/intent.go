package journal

import (
	"time"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

// An Intent is a write that a caller wants to run.
type Intent struct {
	// Shown is the call as operators may see it. Its ID and State are not read.
	Shown  store.Record
	Real   []byte          // the arguments unmasked, if they differ from those shown
	Sent   []byte          // the arguments as the model spelt them
	Fields map[string]bool // the names in its tool's schema, as opposed to the keys of maps

	// Backend labels what does the work, if that can vary. A call under another
	// label may have gone to the same system, or to another.
	Backend string

	Key       string
	HostKey   bool // the key counts across conversations
	Arguments Forms
	// Identity is the fields that make two calls one action, in the one spelling
	// of their values, or zero. FormerIdentity is those fields as format 1 hashed them.
	Identity       Forms
	FormerIdentity []byte

	Idempotent   bool
	Atomic       bool
	Timeout      time.Duration
	RepeatWindow time.Duration
	Retention    time.Duration

	// Reconciles has an unknown operation answered as Uncertain even if it could be run again.
	Reconciles bool

	Approval bool
	// Preview is for whoever approves. While it is nil, a claim that lacks approval
	// parks no request, so that previews are made only when somebody will read them.
	Preview *Preview

	// Progress returns how far the handler has come, as JSON, or nil. It is called
	// from time to time while the handler runs.
	Progress func() []byte
}

// A Preview says what a call would do.
type Preview struct{ Masked, Real string }

// A Verdict is what a claim met.
type Verdict int

// The verdicts. Only Run lets a handler start.
const (
	Run            Verdict = iota + 1 // the claim is durable, or holds its locks
	Replay                            // the same call has succeeded
	Failed                            // the same call has failed since its caller was told to ask again
	KeyReused                         // the key belongs to other arguments
	Busy                              // the same action is running
	Uncertain                         // the same action's outcome is unknown
	Duplicate                         // the same action has succeeded, and this may be no resend
	NeedsApproval                     // it would run, once approved
	ApprovalDenied                    // it would run, had it not been denied
	TooManyWaiting                    // it needs approval, and its tenant has no room for a request
)

// An Answer is a verdict and the record behind it.
type Answer struct {
	Verdict Verdict
	Record  store.Record
	Attempt *Attempt // for Run; the caller must finish it

	// For Replay, Failed and Duplicate. A Duplicate has a Result only within its
	// conversation, and nor is there one if a person settled it and gave none.
	Ending
	Elsewhere bool // for Duplicate: it ran under another Backend, and there is no Ending

	RepeatKey  string // for Replay and Duplicate
	ApprovalID string // for Run: the approval that it spent
	Doubt      Doubt  // for Uncertain
	Progress   []byte // for Busy, if there is any
}

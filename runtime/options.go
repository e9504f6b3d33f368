package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"time"

	"github.com/toolgen-dev/toolgen/internal/toolspec"
	"github.com/toolgen-dev/toolgen/runtime/audit"
	"github.com/toolgen-dev/toolgen/runtime/codec"
	"github.com/toolgen-dev/toolgen/runtime/internal/isolate"
)

// An Option configures a registry.
type Option func(*config)

type config struct {
	toolsets        []Toolset
	middleware      []Middleware
	observers       []Observer
	tracers         []Tracer
	logger          *slog.Logger // nil means slog's default at the time
	limits          Limits
	backoff         Backoff
	strict          bool
	dryRunAll       bool
	dryRunTools     []string
	middlewareTools []string
	maskKey         []byte
	turnText        bool
	writes

	mistakes []error // in the options
	timers   isolate.Timers
	stuck    stuckHandlers
}

func newConfig() *config {
	return &config{
		limits: Limits{
			ArgumentBytes: 4 << 20, Depth: codec.DefaultMaxDepth, Violations: codec.DefaultMaxViolations,
			ResultBytes: toolspec.DefaultResultBytes, WaitingBytes: 32 << 20, StuckHandlers: 1000,
		},
		backoff: Backoff{First: 100 * time.Millisecond, Max: 2 * time.Second},
	}
}

// reject makes New fail with err, unless that is nil.
func (c *config) reject(err error) {
	if err != nil {
		c.mistakes = append(c.mistakes, err)
	}
}

func (c *config) log() *slog.Logger { return cmp.Or(c.logger, slog.Default()) }

// WithTools adds the tools of generated packages.
func WithTools(toolsets ...Toolset) Option {
	return func(c *config) { c.toolsets = append(c.toolsets, toolsets...) }
}

// WithDryRun makes every call to the named write tools a dry run, whatever the
// call says. With no names it covers all of them.
func WithDryRun(tools ...string) Option {
	return func(c *config) {
		c.dryRunAll = c.dryRunAll || len(tools) == 0
		c.dryRunTools = append(c.dryRunTools, tools...)
	}
}

// WithStrictArguments turns off the lossless repairs of arguments, such as
// reading "12" as 12.
func WithStrictArguments() Option {
	return func(c *config) { c.strict = true }
}

// WithMiddleware adds middleware. The first one added is the outermost.
func WithMiddleware(middleware ...Middleware) Option {
	return func(c *config) {
		if slices.ContainsFunc(middleware, func(m Middleware) bool { return m == nil }) {
			c.reject(errors.New("WithMiddleware: a middleware is nil"))
		}
		c.middleware = append(c.middleware, middleware...)
	}
}

// WithToolMiddleware is like [WithMiddleware], for the calls to one tool.
func WithToolMiddleware(tool string, middleware ...Middleware) Option {
	return func(c *config) {
		c.middlewareTools = append(c.middlewareTools, tool)
		for _, m := range middleware {
			WithMiddleware(m.only(tool))(c)
		}
	}
}

// WithObserver adds an observer, which may also be a [Tracer].
func WithObserver(observer Observer) Option {
	return func(c *config) {
		if observer == nil {
			c.reject(errors.New("WithObserver: the observer is nil"))
		}
		c.observers = append(c.observers, observer)
		if tracer, ok := observer.(Tracer); ok {
			c.tracers = append(c.tracers, tracer)
		}
	}
}

// WithAudit adds an observer that writes each record to w as a line of JSON.
func WithAudit(w io.Writer) Option {
	if w == nil {
		return func(c *config) { c.reject(errors.New("WithAudit: the writer is nil")) }
	}
	return WithObserver(audit.NewWriter(w))
}

// WithMaskKey makes the masks of @pii values keyed hashes, so that whoever has
// the key can find one person's calls. The key is a secret of 16 bytes or more.
func WithMaskKey(key []byte) Option {
	return func(c *config) {
		if len(key) < 16 {
			c.reject(fmt.Errorf("WithMaskKey: the key has %d bytes, and needs at least 16", len(key)))
		}
		c.maskKey = slices.Clone(key)
	}
}

// WithTurnText records the text of prompts and responses, not just their
// sizes. That text is not masked.
func WithTurnText() Option {
	return func(c *config) { c.turnText = true }
}

// WithLogger sets where unexpected errors, panics and failures of observers
// are logged. The default is [slog.Default].
func WithLogger(logger *slog.Logger) Option {
	return func(c *config) { c.logger = logger }
}

// Limits bound the size of a call, and what calls can leave behind. A zero field keeps its default.
type Limits struct {
	ArgumentBytes int // default 4 MiB
	Depth         int // nesting of arguments and results; default 64
	Violations    int // listed in one reply; default 20
	ResultBytes   int // default 1 MiB

	// DecodedBytes bounds the memory that one call's arguments take as Go values,
	// apart from their text. The default is 32 MiB, or 8 times their size if that is more.
	DecodedBytes int

	// WaitingBytes bounds one tenant's calls that wait for approval. Each counts as
	// its text and 1 KiB. The default is 32 MiB.
	WaitingBytes int
	// StuckHandlers is how many of one tool's handlers may have outlived their calls
	// before its further calls are refused. The default is 1,000.
	StuckHandlers int
}

// WithLimits changes the limits.
func WithLimits(l Limits) Option {
	return func(c *config) {
		if min(l.ArgumentBytes, l.Depth, l.Violations, l.ResultBytes, l.DecodedBytes, l.WaitingBytes, l.StuckHandlers) < 0 {
			c.reject(fmt.Errorf("WithLimits: a limit is negative in %+v", l))
		}
		c.limits = Limits{
			ArgumentBytes: cmp.Or(l.ArgumentBytes, c.limits.ArgumentBytes),
			Depth:         cmp.Or(l.Depth, c.limits.Depth),
			Violations:    cmp.Or(l.Violations, c.limits.Violations),
			ResultBytes:   cmp.Or(l.ResultBytes, c.limits.ResultBytes),
			DecodedBytes:  cmp.Or(l.DecodedBytes, c.limits.DecodedBytes),
			WaitingBytes:  cmp.Or(l.WaitingBytes, c.limits.WaitingBytes),
			StuckHandlers: cmp.Or(l.StuckHandlers, c.limits.StuckHandlers),
		}
	}
}

// Backoff sets the pauses between attempts. The first is First and each doubles
// up to Max, less up to half at random. A zero field keeps its default.
type Backoff struct {
	First time.Duration // default 100 ms
	Max   time.Duration // default 2 s; a longer retry-after goes back to the model
}

// WithBackoff changes the pauses between attempts.
func WithBackoff(b Backoff) Option {
	return func(c *config) {
		if min(b.First, b.Max) < 0 {
			c.reject(fmt.Errorf("WithBackoff: a pause is negative in %+v", b))
		}
		c.backoff = Backoff{First: cmp.Or(b.First, c.backoff.First), Max: cmp.Or(b.Max, c.backoff.Max)}
	}
}

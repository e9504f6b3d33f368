package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/toolgen-dev/toolgen/cmd/internal/report"
	"github.com/toolgen-dev/toolgen/cmd/toolops/internal/gateway"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/account"
	"github.com/toolgen-dev/toolgen/runtime"
)

// gatewayFlags are those that serve and call share.
type gatewayFlags struct {
	config gateway.Config
	store  storeFlags
	dryRun bool
	lease  time.Duration

	tenant        string
	tags          []string
	hostArguments string
}

func addGatewayFlags(cmd *cobra.Command) *gatewayFlags {
	f := &gatewayFlags{store: storeFlags{creates: true}}
	flags := cmd.Flags()
	flags.StringVar((*string)(&f.config.Data), "data", "", "keep the store, its key, the audit file and the pin in this `folder` (default one for each gateway, in your configuration folder)")
	flags.StringVar(&f.store.address, "store", "", "use this PostgreSQL URL or SQLite `path` in place of the embedded store (default $TOOLGEN_STORE)")
	flags.StringVar(&f.store.keyFile, "store-key-file", "", "`path` of the store key (default the key in $TOOLGEN_STORE_KEY, or the embedded store's own)")
	flags.StringArrayVar(&f.config.BaseURLs, "base-url", nil, "send the tools' http requests to this `URL`; DIR=URL is for one toolset of several")
	flags.BoolVar(&f.dryRun, "dry-run", false, "answer and record each write without running it")
	flags.StringArrayVar(&f.config.Prefixes, "prefix", nil, "start the tools' names with this `prefix`; DIR=PREFIX is for one toolset. A toolset that has made writes must keep its own")
	flags.DurationVar(&f.lease, "lease", 0, "how long a write whose gateway has died counts as running (default 30s)")
	flags.StringVar(&f.tenant, "tenant", "", "`name` of whom calls are made for (default your account's)")
	flags.StringSliceVar(&f.tags, "tags", nil, "offer only the tools that have one of these `tags`")
	flags.StringVar(&f.hostArguments, "host-arguments", "", "a `JSON` object, from which tools take their @host() fields")
	return f
}

func (f *gatewayFlags) caller() gateway.Caller {
	caller := gateway.Caller{Tenant: cmp.Or(f.tenant, account.Name()), Tags: f.tags}
	if f.hostArguments != "" {
		caller.HostArguments = []byte(f.hostArguments)
	}
	return caller
}

// with opens the gateway, runs use on it and closes it.
func (f *gatewayFlags) with(cmd *cobra.Command, dirs, command []string, use func(context.Context, *gateway.Gateway) error) (err error) {
	ctx, stop := untilStopped(cmd.Context())
	defer stop()
	f.config.Dirs, f.config.Command, f.config.Stderr = dirs, command, cmd.ErrOrStderr()
	f.config.SharedStore = f.config.Data == "" && f.store.named() == ""
	closeStore := func() error { return nil }
	defer func() { err = errors.Join(err, closeStore()) }()
	g, err := gateway.Open(ctx, f.config, func(data gateway.Data) ([]runtime.Option, error) {
		s, err := f.store.open(ctx, cmp.Or(f.store.named(), data.Store()))
		if err != nil {
			return nil, err
		}
		closeStore = s.close
		return append(s.options, f.runtimeOptions()...), nil
	})
	if diagnostics, ok := errors.AsType[model.Diagnostics](err); ok {
		return cmp.Or(report.Write(f.config.Stderr, report.Text, diagnostics), errors.New("the toolset cannot be served"))
	}
	if err != nil {
		return withKeyAdvice(err)
	}
	err = use(ctx, g)
	stop()
	return errors.Join(err, g.Close())
}

func (f *gatewayFlags) runtimeOptions() (options []runtime.Option) {
	if f.dryRun {
		options = append(options, runtime.WithDryRun())
	}
	if f.lease != 0 {
		options = append(options, runtime.WithLease(f.lease))
	}
	return options
}

// storeFlag returns what toolops approve needs to find the store. A URL may hold a password.
func (f *gatewayFlags) storeFlag(data gateway.Data) string {
	switch {
	case f.store.address != "":
		return " --store STORE"
	case f.config.SharedStore || f.store.named() != "":
		return ""
	}
	return fmt.Sprintf(" --store %q", data.Store())
}

func splitAtDash(cmd *cobra.Command, args []string) (before, command []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}

// untilStopped lets running writes finish when a host stops the process, or goes
// away and leaves its output broken. A second signal kills.
func untilStopped(ctx context.Context) (context.Context, context.CancelFunc) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

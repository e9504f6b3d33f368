package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/spf13/cobra"

	"github.com/toolgen-dev/toolgen/cmd/toolops/internal/gateway"
	"github.com/toolgen-dev/toolgen/internal/folder"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/store"
	"github.com/toolgen-dev/toolgen/runtime/store/postgres"
	"github.com/toolgen-dev/toolgen/runtime/store/sqlite"
)

const connectTimeout = 15 * time.Second

type storeFlags struct {
	address, keyFile string
	// Only a gateway creates a store. For an operator, an empty one would say that nothing is waiting.
	creates bool
}

// addStoreFlags is for the commands of an operator.
func addStoreFlags(cmd *cobra.Command) *storeFlags {
	f := new(storeFlags)
	cmd.Flags().StringVar(&f.address, "store", "", "SQLite `path` or PostgreSQL URL (default $TOOLGEN_STORE, which keeps a password out of ps, or else the default stores of toolops serve)")
	cmd.Flags().StringVar(&f.keyFile, "store-key-file", "", "`path` of the store key (default the key in $TOOLGEN_STORE_KEY, or a SQLite store's path and .key)")
	return f
}

func (f *storeFlags) named() string { return cmp.Or(f.address, os.Getenv("TOOLGEN_STORE")) }

// addresses returns the store that is named, or else those in the gateways' default folders.
func (f *storeFlags) addresses() ([]string, error) {
	if f.named() != "" {
		return []string{f.named()}, nil
	}
	defaults := gateway.DefaultFiles(gateway.Data.Store)
	if len(defaults) == 0 {
		return nil, errors.New("name the store with --store or TOOLGEN_STORE: a SQLite path or a postgres:// URL")
	}
	return defaults, nil
}

// only is addresses for a command that cannot work on several stores.
func (f *storeFlags) only() (string, error) {
	addresses, err := f.addresses()
	if err != nil {
		return "", err
	}
	if len(addresses) > 1 {
		return "", errors.New("name the store with --store; those of toolops serve are " + strings.Join(addresses, ", "))
	}
	return addresses[0], nil
}

// with runs use on a registry of a store, which prints the decisions that are made.
func (f *storeFlags) with(cmd *cobra.Command, address string, use func(*runtime.Registry) error) error {
	s, err := f.open(cmd.Context(), address)
	if err != nil {
		return err
	}
	reg, err := runtime.New(append(s.options, runtime.WithObserver(decisionPrinter(cmd.OutOrStdout())))...)
	if err == nil {
		err = use(reg)
	}
	return errors.Join(withKeyAdvice(err), s.close())
}

func withKeyAdvice(err error) error {
	if errors.Is(err, store.ErrKey) {
		return fmt.Errorf("%w; give the key with --store-key-file or in TOOLGEN_STORE_KEY, or put it beside a SQLite store, under that name and .key", err)
	}
	return err
}

type openStore struct {
	options []runtime.Option // that give a registry the store and its key
	close   func() error
}

func (f *storeFlags) open(ctx context.Context, address string) (openStore, error) {
	options, err := f.keyOptions(address)
	if err != nil {
		return openStore{}, err
	}
	s, closeStore, err := f.connect(ctx, address)
	return openStore{append(options, runtime.WithStore(s)), closeStore}, err
}

// keyOptions finds the store key, if there is one. No flag takes the key itself,
// which would show in ps. One is made only for a gateway's new embedded store:
// replicas would each make their own, and an older store may have lost its.
func (f *storeFlags) keyOptions(address string) ([]runtime.Option, error) {
	if key := strings.TrimSpace(os.Getenv("TOOLGEN_STORE_KEY")); f.keyFile == "" && key != "" {
		return []runtime.Option{runtime.WithStoreKey([]byte(key))}, nil
	}
	path := cmp.Or(f.keyFile, address+".key")
	isNew := f.creates && f.named() == "" && !folder.Exists(address)
	switch _, err := os.Stat(path); {
	case err != nil && f.keyFile != "":
		return nil, fmt.Errorf("--store-key-file: %w", err)
	case err != nil && !isNew:
		return nil, nil
	}
	key, err := store.KeyFile(path)
	return []runtime.Option{runtime.WithStoreKey(key)}, err
}

// keywordForm is PostgreSQL's other way to name a database, which must not become the name of a file.
var keywordForm = regexp.MustCompile(`(^|\s)(host|hostaddr|port|dbname|user|password|service)\s*=`)

func (f *storeFlags) connect(ctx context.Context, address string) (store.Store, func() error, error) {
	openSQLite, openPostgres := sqlite.OpenExisting, postgres.OpenExisting
	if f.creates {
		openSQLite, openPostgres = sqlite.Open, postgres.Open
	}
	switch scheme, _, isURL := strings.Cut(address, "://"); {
	case !isURL && keywordForm.MatchString(address):
		return nil, nil, errors.New("--store takes PostgreSQL's settings only as a URL, such as postgres://user@host/database")
	case !isURL:
		s, err := openSQLite(address)
		return s, s.Close, err
	case scheme != "postgres" && scheme != "postgresql":
		return nil, nil, errors.New("--store takes a SQLite path or a postgres:// URL, not a " + scheme + ":// one")
	}
	pool, err := pgxpool.New(ctx, address)
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	s, err := openPostgres(ctx, pool)
	if err != nil {
		pool.Close()
		return nil, nil, err
	}
	return s, func() error {
		defer pool.Close()
		return s.Close()
	}, nil
}

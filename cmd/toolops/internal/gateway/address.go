package gateway

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/cmd/toolops/internal/upstream"
	"github.com/toolgen-dev/toolgen/defs/model"
)

// The environment variables that hold the gateway's own secrets.
const (
	// TokenVariable is the credential of the one caller over HTTP.
	TokenVariable         = "TOOLGEN_TOKEN"
	upstreamTokenVariable = "TOOLGEN_UPSTREAM_TOKEN"
	storeVariables        = "TOOLGEN_STORE" // and those that start so
)

func isURL(command []string) bool {
	return len(command) == 1 && (strings.HasPrefix(command[0], "http://") || strings.HasPrefix(command[0], "https://"))
}

// commandAddress is that of the upstream after -- on the command line.
func commandAddress(command []string) (upstream.Address, error) {
	if !isURL(command) {
		return cueAddress(&model.Upstream{Command: command}, ".")
	}
	named := &model.Upstream{URL: command[0]}
	if os.Getenv(upstreamTokenVariable) != "" {
		named.TokenEnv = upstreamTokenVariable
	}
	return cueAddress(named, ".")
}

// cueAddress is that of an upstream whose command runs in dir.
func cueAddress(named *model.Upstream, dir string) (upstream.Address, error) {
	if named.URL != "" {
		header, err := credentialOf(named)
		return upstream.Address{URL: named.URL, Header: header}, err
	}
	program := named.Command[0]
	if filepath.Base(program) != program && !filepath.IsAbs(program) {
		program = absolute(filepath.Join(dir, program))
	}
	if _, err := exec.LookPath(program); err != nil {
		return upstream.Address{}, fmt.Errorf("the upstream cannot be started: %w", err)
	}
	command := append([]string{program}, named.Command[1:]...)
	return upstream.Address{Command: command, Dir: dir, Env: slices.DeleteFunc(os.Environ(), isOwnSecret)}, nil
}

func isOwnSecret(setting string) bool {
	name, _, _ := strings.Cut(setting, "=")
	return name == TokenVariable || name == upstreamTokenVariable || strings.HasPrefix(name, storeVariables)
}

func credentialOf(named *model.Upstream) (http.Header, error) {
	header := http.Header{}
	token := strings.TrimSpace(os.Getenv(named.TokenEnv))
	switch {
	case named.TokenEnv == "":
	case token == "":
		return nil, fmt.Errorf("the upstream's token is to be in $%s, which is not set", named.TokenEnv)
	case named.TokenHeader != "":
		header.Set(named.TokenHeader, token)
	default:
		header.Set("Authorization", "Bearer "+token)
	}
	return header, nil
}

// ListTools returns all the tools of the MCP server with this command or URL,
// as one result of tools/list.
func ListTools(ctx context.Context, command []string, stderr io.Writer) ([]byte, error) {
	address, err := commandAddress(command)
	if err != nil {
		return nil, err
	}
	server := upstream.New(address, stderr, slog.New(slog.DiscardHandler))
	defer server.Close()
	list, err := server.List(ctx)
	if err != nil {
		return nil, err
	}
	return list.JSON(), nil
}

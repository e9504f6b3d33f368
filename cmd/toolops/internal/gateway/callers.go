package gateway

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/runtime"
)

const shortestToken = 16

// A Caller is whom calls are made for, and what they may do.
type Caller struct {
	Tenant      string `json:"tenant"`
	Token       string `json:"token,omitempty"`
	TokenSHA256 string `json:"token_sha256,omitempty"`
	// Tags choose the tools that exist for the caller. Nil means all.
	Tags          []string        `json:"tags,omitempty"`
	HostArguments json.RawMessage `json:"host_arguments,omitempty"`
}

// Tools returns the tools that exist for the caller, or what is wrong with the caller.
func (c Caller) Tools(reg *runtime.Registry) (*runtime.Registry, error) {
	if strings.TrimSpace(c.Tenant) == "" {
		return nil, errors.New("the tenant is missing")
	}
	if c.HostArguments != nil {
		if arguments, _ := jsontree.Parse(c.HostArguments); arguments.Kind() != jsontree.Object {
			return nil, errors.New("the host arguments are not a JSON object")
		}
	}
	if c.Tags == nil {
		return reg, nil
	}
	for _, tag := range c.Tags {
		if len(reg.Tagged(tag).Tools()) == 0 {
			return nil, fmt.Errorf("no tool has the tag %q", tag)
		}
	}
	return reg.Tagged(c.Tags...), nil
}

type tokenHash = [sha256.Size]byte

func (c Caller) hash() (tokenHash, error) {
	c.Token = strings.TrimSpace(c.Token) // as in a request
	switch sum, err := hex.DecodeString(c.TokenSHA256); {
	case (c.Token == "") == (c.TokenSHA256 == ""):
		return tokenHash{}, errors.New("it needs either a token or a token_sha256")
	case c.Token == "" && (err != nil || len(sum) != sha256.Size):
		return tokenHash{}, errors.New("token_sha256 is not 64 hexadecimal digits")
	case c.Token == "":
		return tokenHash(sum), nil
	case len(c.Token) < shortestToken:
		return tokenHash{}, fmt.Errorf("the token is shorter than %d characters", shortestToken)
	}
	return sha256.Sum256([]byte(c.Token)), nil
}

// An admitted caller is one with the tools that exist for them.
type admitted struct {
	Caller
	tools *runtime.Registry
}

// callers are those who may call over HTTP. Tokens are found by their hashes,
// so the time that it takes says nothing about them.
type callers struct {
	reg    *runtime.Registry
	path   string // empty if they are not from a file
	stderr io.Writer

	mu      sync.Mutex
	read    os.FileInfo // of the file, when it was last read
	byToken map[tokenHash]admitted
}

// admitCallers admits the one caller if that has a token, and otherwise those in
// a file, as it is at each request. The default file is made with a token for the one.
func (g *Gateway) admitCallers(one Caller, file string) (*callers, error) {
	if one.Token != "" {
		byToken, err := admit(g.Registry, []Caller{one})
		if err != nil {
			return nil, fmt.Errorf("$%s: %w", TokenVariable, err)
		}
		return &callers{byToken: byToken}, nil
	}
	c := &callers{reg: g.Registry, path: cmp.Or(file, g.Data.callers()), stderr: g.config.Stderr}
	if file == "" {
		first := Caller{Tenant: one.Tenant, Token: rand.Text()}
		content, _ := json.MarshalIndent([]Caller{first}, "", "  ") // it has only strings
		created, err := createFile(c.path, append(content, '\n'))
		if err != nil {
			return nil, err
		}
		if created {
			tell(c.stderr, fmt.Sprintf("Made a token for %s. Send it as  Authorization: Bearer %s", first.Tenant, first.Token))
		}
	}
	return c, c.refresh()
}

// refresh reads the file if it has changed. While it is faulty nobody is let
// in, since the edit may have been meant to put somebody out.
func (c *callers) refresh() error {
	info, err := os.Stat(c.path)
	if err == nil && c.read != nil && os.SameFile(info, c.read) && info.ModTime().Equal(c.read.ModTime()) && info.Size() == c.read.Size() {
		return nil
	}
	c.read, c.byToken = info, nil
	if err != nil {
		return err
	}
	list, err := readJSON(c.path)
	if err != nil {
		return err
	}
	c.byToken, err = admitList(c.reg, list)
	if err != nil {
		return fmt.Errorf("%s: %w", c.path, err)
	}
	return nil
}

func admitList(reg *runtime.Registry, list *jsontree.Node) (map[tokenHash]admitted, error) {
	if list.Kind() != jsontree.Array {
		return nil, errors.New(`it is not a list of callers, such as [{"tenant": "...", "token": "..."}]`)
	}
	all := make([]Caller, list.Len())
	for i, item := range list.Items() {
		if err := cmp.Or(checkCaller(item), json.Unmarshal(item.Compact(), &all[i])); err != nil {
			return nil, fmt.Errorf("caller %d: %w", i+1, err)
		}
	}
	return admit(reg, all)
}

var callerMembers = map[string]jsontree.Kind{
	"tenant": jsontree.String, "token": jsontree.String, "token_sha256": jsontree.String, "tags": jsontree.Array, "host_arguments": jsontree.Object,
}

// checkCaller is stricter than decoding, since tags that are misspelt or null would open every tool.
func checkCaller(item *jsontree.Node) error {
	for name, member := range item.Members() {
		switch kind, known := callerMembers[name]; {
		case !known:
			return fmt.Errorf("unknown field %q", name)
		case member.Kind() != kind:
			return fmt.Errorf("%s must be a JSON %s, not %s", name, kind, member.Kind())
		}
	}
	return nil
}

func admit(reg *runtime.Registry, all []Caller) (map[tokenHash]admitted, error) {
	byToken := map[tokenHash]admitted{}
	for i, caller := range all {
		hash, hashErr := caller.hash()
		tools, err := caller.Tools(reg)
		if _, taken := byToken[hash]; taken {
			hashErr = errors.New("an earlier caller has the same token")
		}
		if err := cmp.Or(hashErr, err); err != nil {
			return nil, fmt.Errorf("caller %d: %w", i+1, err)
		}
		byToken[hash] = admitted{caller, tools}
	}
	return byToken, nil
}

// find returns the caller whose bearer token a request has.
func (c *callers) find(header http.Header) (admitted, error) {
	scheme, token, _ := strings.Cut(header.Get("Authorization"), " ")
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.path != "" {
		wasOpen := c.byToken != nil
		if err := c.refresh(); err != nil && (wasOpen || c.read != nil) {
			tell(c.stderr, fmt.Sprintf("Nobody is let in until this is put right: %v", err))
		}
	}
	caller, known := c.byToken[sha256.Sum256([]byte(strings.TrimSpace(token)))]
	if !known || token == "" || !strings.EqualFold(scheme, "Bearer") {
		return admitted{}, errors.New("no caller has this token")
	}
	return caller, nil
}

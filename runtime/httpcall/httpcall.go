// Package httpcall does a tool's work with the HTTP request that its `http` key
// describes. Generated handlers and `toolops serve` both call it; a program
// needs only [Options].
package httpcall

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/httpspec"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/codec"
)

// DefaultMaxReplyBytes is how much of a reply's body is read, once decompressed.
const DefaultMaxReplyBytes = 16 << 20

// Options say where and how a toolset's requests are sent.
type Options struct {
	// BaseURL replaces every base_url of the definition. Where that is only a
	// path and this has none, the path is kept.
	BaseURL string

	// Credentials returns the secret of the credential with this name, or "" if
	// the call has none. [runtime.CallFrom] tells whose call it is. With this
	// set, the environment is not read.
	Credentials func(ctx context.Context, name string) (string, error)

	// Transport sends the requests. It must not send one twice by itself.
	Transport http.RoundTripper

	MaxReplyBytes int // zero means DefaultMaxReplyBytes
}

// These describe requests, for generated code.
type (
	// An API holds what the requests of one toolset share.
	API = httpspec.API
	// Auth lists alternatives, each with the credentials that go together.
	Auth = httpspec.Auth
	// A Credential says where a secret comes from and how it is sent.
	Credential = httpspec.Credential
	// A Request is what one tool sends.
	Request = httpspec.Request
	// An Argument says how one field of the input is sent.
	Argument = httpspec.Argument
	// Idempotency says where an API takes the key of a write.
	Idempotency = httpspec.Idempotency
)

// A Client makes the requests of one API. It is safe for concurrent use.
type Client struct {
	api     API
	options Options
	routes  []route
}

// New returns a client for all the requests of a toolset, or an error if one of
// them would have no host.
func New(api API, options Options, requests ...*Request) (*Client, error) {
	if options.MaxReplyBytes < 0 {
		return nil, errors.New("MaxReplyBytes is negative")
	}
	options.MaxReplyBytes = cmp.Or(options.MaxReplyBytes, DefaultMaxReplyBytes)
	if options.Transport == nil {
		options.Transport = defaultTransport
	}
	c := &Client{api: api, options: options}
	for _, r := range requests {
		base, err := c.baseURL(r)
		if err != nil {
			return nil, err
		}
		pieces, _ := httpspec.SplitPath(r.Path)
		c.routes = append(c.routes, newRoute(r.Method, base, pieces))
	}
	return c, nil
}

func (c *Client) baseURL(r *Request) (string, error) {
	declared := cmp.Or(r.BaseURL, c.api.BaseURL)
	u, err := httpspec.ParseBaseURL(cmp.Or(c.options.BaseURL, declared))
	if err != nil {
		return "", fmt.Errorf("the base URL will not do: %w", err)
	}
	if shared, err := httpspec.ParseBaseURL(c.api.BaseURL); err == nil && u.Host == "" && c.options.BaseURL == "" {
		u.Scheme, u.Host = shared.Scheme, shared.Host
	}
	if u.Host == "" {
		return "", fmt.Errorf("%s %s has no host: set base_url under toolgen: http, or give one with --base-url or httpcall.Options.BaseURL", r.Method, r.Path)
	}
	path := strings.TrimRight(u.EscapedPath(), "/")
	if path == "" && strings.HasPrefix(declared, "/") {
		path = escapeFixed(strings.TrimRight(declared, "/"))
	}
	return u.Scheme + "://" + u.Host + path, nil
}

// Call makes a tool's request, and fills the tool's output from the reply. Its
// error tells the runtime what is known of the effect, so a handler should
// return it as it is, or wrapped.
func Call[In, Out any](ctx context.Context, c *Client, tool *runtime.Declaration[In, Out], r *Request, in In) (Out, error) {
	reply, err := c.call(ctx, tool.Spec.Effect, r, codec.Of(tool.Input, &in))
	if err != nil {
		var none Out
		return none, err
	}
	return tool.Fill(ctx, reply)
}

// Preview returns the request that [Call] would send, without its secrets. In a
// dry run, which the model reads, it lacks the values of @host() fields too.
func Preview[In, Out any](ctx context.Context, c *Client, tool *runtime.Declaration[In, Out], r *Request, in In) (string, error) {
	return c.preview(ctx, r, codec.Of(tool.Input, &in))
}

// Bind gives a tool [Call] as its handler and [Preview] as its preview.
func Bind[In, Out any](c *Client, tool *runtime.Declaration[In, Out], r *Request) runtime.Tool {
	return tool.Bind(
		func(ctx context.Context, in In) (Out, error) { return Call(ctx, c, tool, r, in) },
		func(ctx context.Context, in In) (string, error) { return Preview(ctx, c, tool, r, in) },
	)
}

// message writes the request for an input, or refuses the call. One that is for
// the model to read has stand-ins for the host's values.
func (c *Client) message(r *Request, in codec.Value, key string, forModel bool) (*message, error) {
	encoded, report := in.Encode(nil, codec.Options{FindPrivate: true})
	if !report.OK() { // only a handler that changed it can have broken it
		return nil, refusal(runtime.CodeInternalError, runtime.CategoryFatal, "No request was sent: the handler made an input that is not valid.")
	}
	arguments, err := jsontree.Parse(encoded)
	if err != nil {
		return nil, err
	}
	m, err := c.write(r, arguments, key)
	fromHost := takeHostValues(arguments, in.HostFields())
	if err == nil && forModel && len(fromHost) > 0 {
		m, err = c.write(r, arguments, key)
	}
	if err != nil {
		return nil, unwritable(err, in.HostFields())
	}
	m.fromHost = fromHost
	// The runtime masks a private value where it stands, and cannot know what one decodes to.
	m.privateFiles = slices.ContainsFunc(report.Private, func(s codec.Span) bool {
		return bytes.Contains(encoded[s.Start:s.End], []byte(`"data:`))
	})
	return m, nil
}

// unwritable blames an argument with no safe form on whoever gave it.
func unwritable(err error, hostFields []string) error {
	bad, ok := errors.AsType[*argumentError](err)
	switch {
	case !ok:
		return err
	case slices.Contains(hostFields, bad.name):
		return refusal(runtime.CodeInvalidCall, runtime.CategoryFatal, "No request was sent: the host application's "+bad.Error()+". No change of arguments will help.")
	}
	return refusal(runtime.CodeInvalidArguments, runtime.CategoryNominal, "No request was sent: "+bad.Error()+".")
}

func (c *Client) call(ctx context.Context, effect runtime.Effect, r *Request, in codec.Value) ([]byte, error) {
	key := runtime.OperationID(ctx)
	if !effect.Writes() && r.Idempotency.In != "" {
		key = freshKey()
	}
	if key == "" && r.Idempotency.In != "" {
		return nil, errors.New("the request needs an operation id, so it must be made by a write that a registry runs")
	}
	if r.Idempotency.UUID {
		key = uuidOf(key)
	}
	m, err := c.message(r, in, key, false)
	if err != nil {
		return nil, err
	}
	secrets, err := c.secrets(ctx, r)
	if err != nil {
		return nil, err
	}
	x := &exchange{Client: c, effect: effect, wants: r.Reply, secrets: secrets, fromHost: m.fromHost}
	if r.Idempotency.In != "" && !effect.Repeatable() {
		if _, err := runtime.Resendable(ctx, r.Idempotency.Lifetime); err != nil {
			return nil, err
		}
	}
	return x.run(ctx, m)
}

// freshKey has the form of an operation id. Each attempt of a read gets its own, or
// the API would repeat an old answer.
func freshKey() string {
	var random [12]byte
	_, _ = rand.Read(random[:]) // it never fails
	return fmt.Sprintf("op_%x", random)
}

// uuidOf always gives one id the same UUID. That is marked as version 4, which
// is what APIs check for.
func uuidOf(operationID string) string {
	b := sha256.Sum256([]byte(operationID))
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:16])
}

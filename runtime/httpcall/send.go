package httpcall

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/toolgen-dev/toolgen/internal/httpspec"
	"github.com/toolgen-dev/toolgen/runtime"
)

const (
	maxRedirects = 5
	connectShare = 0.5 // of a tool's timeout
)

// defaultTransport drops idle connections before most servers do, since a write
// that races such a close ends as unknown.
var defaultTransport = &http.Transport{
	Proxy:               http.ProxyFromEnvironment,
	DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
	TLSHandshakeTimeout: 10 * time.Second,
	IdleConnTimeout:     4 * time.Second,
	MaxIdleConnsPerHost: 32,
	ForceAttemptHTTP2:   true,
}

// An exchange is one attempt at a call: a request, and the redirects after it.
type exchange struct {
	*Client
	effect   runtime.Effect
	wants    httpspec.Reply
	secrets  secrets
	fromHost hostValues

	// What net/http has told of its progress. A transport of another kind may
	// tell nothing, and then nothing is taken to be unsent.
	connecting, connected atomic.Bool
}

func (x *exchange) unsent() bool { return x.connecting.Load() && !x.connected.Load() }

// run returns the JSON of a successful reply.
func (x *exchange) run(ctx context.Context, m *message) ([]byte, error) {
	origin, err := url.Parse(m.address)
	if err != nil {
		return nil, runtime.Transient(errors.New("the request's URL is malformed"))
	}
	own, seeOther := x.secrets, false
	for redirects := 0; ; redirects++ {
		r, err := x.send(ctx, m.with(own, onTheWire))
		if err != nil {
			return nil, x.failed(err)
		}
		if seeOther && (!r.succeeded() || !r.isJSON()) { // it may be a login page
			return nil, errors.New("the API answered 303 See Other, and what it pointed to is no result")
		}
		target, err := r.Location()
		if err != nil || redirects == maxRedirects {
			return x.judge(ctx, r)
		}
		sameOrigin := target.Scheme == origin.Scheme && strings.EqualFold(target.Host, origin.Host)
		if !x.mayFollow(m, r.StatusCode, sameOrigin) || !sameOrigin && !x.mayLeave(m, target) {
			return x.judge(ctx, r)
		}
		m, seeOther = x.redirected(m, r, target), x.effect.Writes() && r.StatusCode == http.StatusSeeOther
		if !sameOrigin {
			own, m.header = nil, http.Header{"Accept": m.header["Accept"], "User-Agent": m.header["User-Agent"]}
		}
	}
}

// mayFollow never lets a write that is not idempotent go out again: some
// frameworks answer 307 after they have acted.
func (x *exchange) mayFollow(m *message, status int, sameOrigin bool) bool {
	switch status {
	case http.StatusSeeOther:
		return true
	case http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return x.effect.Repeatable() && (sameOrigin || m.body == nil)
	case http.StatusMovedPermanently, http.StatusFound:
		return !x.effect.Writes() && m.body == nil
	}
	return false
}

// mayLeave reports whether a read may go on to another origin.
func (x *exchange) mayLeave(m *message, target *url.URL) bool {
	address := []byte(target.String())
	holdsSecret := !bytes.Equal(address, x.secrets.hide(address, shortestSecretInData)) || x.secrets.standIn(target.RawQuery)
	asSecure := target.Scheme == "https" || target.Scheme == "http" && strings.HasPrefix(m.address, "http:")
	return !x.effect.Writes() && asSecure && !holdsSecret
}

// redirected returns the message that a redirect asks for.
func (x *exchange) redirected(m *message, r *reply, target *url.URL) *message {
	next := &message{method: m.method, header: m.header.Clone(), body: m.body}
	next.address = target.Scheme + "://" + target.Host + target.EscapedPath()
	for pair := range strings.SplitSeq(target.RawQuery, "&") {
		if pair != "" && !x.secrets.standIn(pair) {
			next.query = append(next.query, pair)
		}
	}
	if r.StatusCode == http.StatusSeeOther {
		next.method, next.body = http.MethodGet, nil
		next.header.Del("Content-Type")
	}
	return next
}

// standIn reports whether a query carries one of the secrets as we send it.
func (all secrets) standIn(rawQuery string) bool {
	query, _ := url.ParseQuery(rawQuery)
	return slices.ContainsFunc(all, func(s secret) bool { return query.Get(s.WireName) == s.Prefix+s.value })
}

// send makes one request, and reads its reply under the limit.
func (x *exchange) send(ctx context.Context, m *message) (*reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if deadline, ok := ctx.Deadline(); ok {
		// Once a write's time is up, it can no longer say that it sent nothing.
		timer := time.AfterFunc(time.Duration(connectShare*float64(time.Until(deadline))), func() {
			if x.unsent() {
				cancel(errors.New("no connection was made in time"))
			}
		})
		defer timer.Stop()
	}
	request, err := http.NewRequestWithContext(x.traced(ctx, cancel), m.method, m.url(), bytes.NewReader(m.body))
	if err != nil {
		return nil, errors.New("the request's URL is malformed") // err would quote it
	}
	request.Header = m.header
	if !x.effect.Repeatable() {
		forbidReplay(request)
	}
	response, err := x.options.Transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	x.connected.Store(true)
	defer func() { _ = response.Body.Close() }()
	r := &reply{Response: response}
	r.Request = request
	limit := x.options.MaxReplyBytes
	if !r.succeeded() {
		limit = maxErrorBytes
	}
	r.body, r.readErr = io.ReadAll(http.MaxBytesReader(nil, response.Body, int64(limit)))
	return r, nil
}

// forbidReplay stops net/http from sending a request again when a reused HTTP/1
// connection breaks. It does that if it can rewind the body, or there is none,
// and the method is a safe one or a header is spelt exactly Idempotency-Key or
// X-Idempotency-Key. To a server the case of a header's name means nothing.
func forbidReplay(request *http.Request) {
	request.GetBody = nil
	if request.Body != http.NoBody {
		return
	}
	for _, name := range []string{"Idempotency-Key", "X-Idempotency-Key"} {
		if values, ok := request.Header[name]; ok {
			delete(request.Header, name)
			request.Header[strings.ToLower(name)] = values
		}
	}
	switch request.Method {
	case http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace:
		request.Body = io.NopCloser(strings.NewReader("")) // found to be empty, and not sent
	}
}

// traced notes how far a request gets. It also stops the one replay that
// forbidReplay cannot: HTTP/2 repeats a request without a body when the server
// resets its stream with PROTOCOL_ERROR, which it may do after it has acted.
func (x *exchange) traced(ctx context.Context, cancel context.CancelCauseFunc) context.Context {
	var written atomic.Bool
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn:      func(string) { x.connecting.Store(true) },
		WroteHeaders: func() { written.Store(true) },
		GotConn: func(httptrace.GotConnInfo) {
			x.connected.Store(true)
			if written.Load() && !x.effect.Repeatable() {
				cancel(errors.New("the server broke off the request"))
			}
		},
	})
}

// failed is the error for a request that got no reply. It keeps only the text
// of err, without its secrets.
func (x *exchange) failed(err error) error {
	text := string(x.secrets.hide([]byte(err.Error()), 1))
	if x.unsent() {
		return runtime.Transient(errors.New("the request was not sent: " + text))
	}
	return errors.New("the request got no reply: " + text)
}

package httpcall_test

import (
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/httpcall"
)

var quiet = log.New(io.Discard, "", 0)

// Each of these is a request that net/http repeats when a reused connection breaks.
func TestNetHTTPNeverResendsAWrite(t *testing.T) {
	for _, tool := range []string{
		`http: {request: "POST /", idempotency: header: "Idempotency-Key"}, input: n: *1 | int`,
		`http: {request: "POST /", idempotency: header: "Idempotency-Key"}`,
		`http: {request: "POST /", content_type: "form", idempotency: header: "Idempotency-Key"}`,
		`http: {request: "DELETE /", headers: "x-idempotency-key": "k"}`,
		`http: "GET /send"`,
	} {
		server := newAPI(t, inTurn(answer(200, "{}"), hangUp))
		h := serve(t, fmt.Sprintf(`tools: warm: {effect: "read", http: "GET /"}, tools: pay: {effect: "non_idempotent_write", identity: "all", %s}`, tool),
			httpcall.Options{BaseURL: server.URL})
		h.succeed("warm", "{}")
		assert.Equal(t, runtime.CodeOutcomeUnknown, h.call("pay", "{}").Code(), tool)
		got := server.take()
		require.Len(t, got, 2, tool)
		assert.Equal(t, got[0].RemoteAddr, got[1].RemoteAddr, "the connection was reused")
		assert.Empty(t, got[1].TransferEncoding)
	}
}

// resetStreams speaks just enough HTTP/2 to count each request, and answer it
// with PROTOCOL_ERROR.
func resetStreams(conn net.Conn, requests *atomic.Int32) {
	const headersFrame, resetFrame, settingsFrame, protocolError = 1, 3, 4, 1
	defer func() { _ = conn.Close() }()
	_, _ = io.CopyN(io.Discard, conn, int64(len("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")))
	_, _ = conn.Write([]byte{0, 0, 0, settingsFrame, 0, 0, 0, 0, 0})
	for head := make([]byte, 9); ; {
		if _, err := io.ReadFull(conn, head); err != nil {
			return
		}
		_, _ = io.CopyN(io.Discard, conn, int64(binary.BigEndian.Uint32(head)>>8))
		if head[3] == headersFrame {
			requests.Add(1)
			_, _ = conn.Write([]byte{0, 0, 4, resetFrame, 0, head[5], head[6], head[7], head[8], 0, 0, 0, protocolError})
		}
	}
}

func TestHTTP2NeverResendsAWrite(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = listener.Close() }()
	var requests atomic.Int32
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go resetStreams(conn, &requests)
		}
	}()
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	defer transport.CloseIdleConnections()
	h := serve(t, shop+`tools: bare: {effect: "non_idempotent_write", identity: "all", timeout: "5s", http: "POST /"}`,
		httpcall.Options{BaseURL: "http://" + listener.Addr().String(), Transport: transport})
	for _, tool := range []string{"pay", "bare"} {
		assert.Equal(t, runtime.CodeOutcomeUnknown, h.call(tool, "{}").Code())
		assert.EqualValues(t, 1, requests.Swap(0), tool)
	}
}

func TestRedirectsOnOneHost(t *testing.T) {
	for _, c := range []struct {
		tool   string
		status int
		then   http.HandlerFunc
		want   string // the second request
		code   string
	}{
		{"get", 301, answer(200, "{}"), "GET /new?a=1", ""},
		{"set", 308, answer(200, "{}"), `PUT /new?a=1{"n":1}`, ""},
		{"pay", 303, answer(200, "{}"), "GET /new?a=1", ""},
		{"pay", 303, answer(200, "Log in", "Content-Type", "text/html"), "GET /new?a=1", runtime.CodeOutcomeUnknown},
		{"pay", 303, answer(404, "{}"), "GET /new?a=1", runtime.CodeOutcomeUnknown},
		{"pay", 303, hangUp, "GET /new?a=1", runtime.CodeOutcomeUnknown},
	} {
		server := newAPI(t, inTurn(answer(c.status, "", "Location", "/new?a=1"), c.then))
		assert.Equal(t, c.code, serve(t, shop, httpcall.Options{BaseURL: server.URL}).call(c.tool, "{}").Code())
		got := server.take()
		require.Len(t, got, 2)
		assert.Equal(t, c.want, got[1].line()+got[1].body)
	}
}

func TestAPostThatReadsSendsAFreshKeyIfItNamesOne(t *testing.T) {
	server := newAPI(t, answer(200, "{}"))
	h := serve(t, `toolgen: http: idempotency: header: "Key"
tools: keyed: {effect: "read", http: {request: "POST /", idempotency: header: "Key"}}
tools: plain: {effect: "read", http: "POST /"}`, httpcall.Options{BaseURL: server.URL})
	for _, tool := range []string{"keyed", "keyed", "plain"} {
		h.succeed(tool, "{}")
	}
	got := server.take()
	require.Len(t, got, 3)
	assert.Regexp(t, `^op_[0-9a-f]{24}$`, got[0].Header.Get("Key"))
	assert.NotEqual(t, got[0].Header.Get("Key"), got[1].Header.Get("Key"))
	assert.Empty(t, got[2].Header.Values("Key"))
}

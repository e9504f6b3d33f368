package mcp

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolgen-dev/toolgen/runtime"
)

const (
	firstWithoutSessions = "2026-07-28"
	idleSessionTimeout   = time.Hour
	envelopeBytes        = 64 << 10 // a request's room for all but the arguments
)

// NewHandler serves streamable HTTP to many tenants. It answers 401 to any
// request for which [Options.Authenticate] finds no tenant, and binds a session
// to the tenant that opened it.
func NewHandler(reg *runtime.Registry, options Options) (http.Handler, error) {
	if options.Tenant != "" {
		return nil, errors.New("mcp.NewHandler: Options.Tenant is for stdio; over HTTP the tenant comes from Options.Authenticate")
	}
	server, err := newServer(reg, options, func(request *sdk.CallToolRequest) string { return request.Extra.TokenInfo.UserID })
	if err != nil {
		return nil, err
	}
	transport := func(stateless bool) http.Handler {
		return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
			Stateless: stateless, SessionTimeout: idleSessionTimeout, PropagateRequestCancellation: true,
			DisableLocalhostProtection: options.BehindProxy,
			MaxRequestBodyBytes:        int64(reg.Limits().ArgumentBytes) + envelopeBytes,
		})
	}

	// The SDK offers the newest revision only without sessions, and can ask an
	// older client for approval only with them. So each gets its own.
	withSessions, without := transport(options.Stateless), transport(true)
	var handler http.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch token := auth.TokenInfoFromContext(r.Context()); {
		case token == nil || token.UserID == "":
			unauthorized(w, "This server has no authenticated user for the request. It needs mcp.Options.Authenticate, or auth.RequireBearerToken with a UserID.")
		case r.Header.Get("Mcp-Protocol-Version") >= firstWithoutSessions:
			without.ServeHTTP(w, r)
		default:
			withSessions.ServeHTTP(w, r)
		}
	})
	if options.Authenticate != nil {
		handler = authenticated(options.Authenticate, handler)
	}
	return http.NewCrossOriginProtection().Handler(handler), nil
}

// authenticated hands the tenant to the SDK as a token's user, since that is
// what it binds sessions to. Its bearer middleware is the only way to set one.
func authenticated(authenticate func(*http.Request) (string, error), next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		tenant, err := authenticate(r)
		if err != nil || tenant == "" {
			unauthorized(w, "The request's credentials are missing or not valid.")
			return
		}
		verified := func(context.Context, string, *http.Request) (*auth.TokenInfo, error) {
			return &auth.TokenInfo{UserID: tenant}, nil
		}
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", "Bearer verified")
		auth.RequireBearerToken(verified, &auth.RequireBearerTokenOptions{AllowMissingExpiration: true})(next).ServeHTTP(w, r)
	})
}

func unauthorized(w http.ResponseWriter, message string) {
	w.Header().Set("WWW-Authenticate", "Bearer")
	http.Error(w, message, http.StatusUnauthorized)
}

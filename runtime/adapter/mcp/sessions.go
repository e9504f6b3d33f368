package mcp

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	defaultMaxSessions = 1000
	idleSessionTimeout = time.Hour
	longestLogLevel    = len("emergency")
)

// sessions bounds how many HTTP sessions there are, and what each keeps.
type sessions struct {
	limit int

	mu   sync.Mutex
	open map[*sdk.ServerSession]*session
}

type session struct {
	tenant   string
	requests int // being answered
	used     time.Time
}

func newSessions(limit int) *sessions {
	return &sessions{limit: limit, open: map[*sdk.ServerSession]*session{}}
}

func (s *sessions) bound(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		peer, _ := request.GetSession().(*sdk.ServerSession)
		if peer.ID() == "" {
			return next(ctx, method, request)
		}
		// The SDK keeps these two for as long as the session lasts.
		switch params := request.GetParams().(type) {
		case *sdk.InitializedParams:
			if params != nil {
				params.Meta = nil
			}
		case *sdk.SetLoggingLevelParams: //nolint:staticcheck // older clients send it
			if len(params.Level) > longestLogLevel {
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "There is no such log level."}
			}
		}
		entered := s.enter(peer, request.GetExtra().TokenInfo.UserID)
		if entered == nil {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "The server has all the sessions that it can keep, and each is in use. Try again soon."}
		}
		defer s.leave(entered)
		return next(ctx, method, request)
	}
}

// enter counts a request, and returns nil if its session is new and has no room.
func (s *sessions) enter(peer *sdk.ServerSession, tenant string) *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open[peer] == nil {
		s.makeRoom()
		if len(s.open) >= s.limit {
			return nil
		}
		s.open[peer] = &session{tenant: tenant}
		go func() {
			_ = peer.Wait() // however it ends
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.open, peer)
		}()
	}
	s.open[peer].requests++
	return s.open[peer]
}

func (s *sessions) leave(entered *session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	entered.requests--
	entered.used = time.Now()
}

// makeRoom ends, at the limit, the longest-idle session of the tenant that has the
// most, so that a tenant who opens many loses its own. That client's next request
// gets 404, which MCP answers by opening another.
func (s *sessions) makeRoom() {
	if len(s.open) < s.limit {
		return
	}
	var idle []*sdk.ServerSession
	byTenant := map[string]int{}
	for peer, open := range s.open {
		byTenant[open.tenant]++
		if open.requests == 0 {
			idle = append(idle, peer)
		}
	}
	if len(idle) == 0 {
		return
	}
	chosen := slices.MinFunc(idle, func(first, second *sdk.ServerSession) int {
		a, b := s.open[first], s.open[second]
		return cmp.Or(byTenant[b.tenant]-byTenant[a.tenant], a.used.Compare(b.used))
	})
	delete(s.open, chosen)
	go chosen.Close() //nolint:errcheck // it is over either way
}

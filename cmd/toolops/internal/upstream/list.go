package upstream

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

const (
	listLife     = 30 * time.Second // not every server says when its list changes
	maxListBytes = 16 << 20
)

// A List is all that a server offers a model.
type List struct {
	Instructions string
	Tools        []*jsontree.Node
}

// JSON returns the tools as one result of tools/list, indented.
func (l *List) JSON() []byte {
	return jsontree.NewObject().Set("tools", jsontree.NewArray(l.Tools...)).Indent()
}

// A listing is a session's latest list.
type listing struct {
	changed atomic.Bool // it is to be fetched again

	turn    chan struct{} // a lock on the rest, which a caller can give up waiting for
	list    *List
	fetched time.Time
}

// tools returns the session's list, and asks for it again if it may be out of date.
func (c *session) tools(ctx context.Context) (*List, error) {
	l := &c.listing
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return nil, &NotRunError{Reason: "the upstream has not listed its tools yet"}
	}
	changed := l.changed.Swap(false)
	if !changed && time.Since(l.fetched) < listLife {
		return l.list, nil
	}
	l.fetched = time.Time{}
	list, err := c.fetchTools(ctx)
	if err != nil {
		notRun := &NotRunError{Reason: "listing the upstream's tools: " + err.Error()}
		if refused, ok := errors.AsType[*NotRunError](err); ok {
			notRun.Status = refused.Status
		}
		return nil, notRun
	}
	if l.list == nil || !bytes.Equal(l.list.JSON(), list.JSON()) {
		l.list = list
	}
	l.fetched = time.Now()
	return l.list, nil
}

func (c *session) fetchTools(ctx context.Context) (*List, error) {
	list := &List{Instructions: c.client.InitializeResult().Instructions}
	cursor, seen := "", map[string]bool{}
	for size := 0; size <= maxListBytes; {
		params := &sdk.ListToolsParams{Cursor: cursor}
		result, err := c.exchange(ctx, &exchange{forSDK: c.toolsForSDK}, func(ctx context.Context) error {
			_, err := c.client.ListTools(ctx, params)
			return err
		})
		if err != nil {
			return nil, err
		}
		page := jsontree.ParseLenient(result) // one tool with half a character must not stop the others
		tools := cmp.Or(page.Get("tools"), jsontree.NewNull())
		if page.Kind() != jsontree.Object || tools.Kind() != jsontree.Array && tools.Kind() != jsontree.Null {
			return nil, fmt.Errorf("its answer is no tool list: %.80s", result)
		}
		list.Tools = append(list.Tools, tools.Items()...)
		cursor = page.Get("nextCursor").Str()
		switch {
		case cursor == "":
			return list, nil
		case seen[cursor]:
			return nil, errors.New("its pages go round in a circle")
		}
		seen[cursor] = true
		size += len(result)
	}
	return nil, fmt.Errorf("the list is over %d MiB", maxListBytes>>20)
}

// toolsForSDK lets the SDK see which arguments the newest revision wants as
// headers too, but not how long it may cache the list.
func (c *session) toolsForSDK(result json.RawMessage) json.RawMessage {
	page := jsontree.NewObject()
	if c.client.InitializeResult().ProtocolVersion >= newest {
		page.Set("tools", jsontree.ParseLenient(result).Get("tools"))
	}
	return page.Compact()
}

package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// batches gathers the answers to requests that came in one array, which
// revision 2025-03-26 allows.
type batches struct {
	mu   sync.Mutex
	open map[jsonrpc.ID]*batch
}

type batch struct {
	requests int
	answers  [][]byte
}

// split returns the messages of a line of JSON.
func (b *batches) split(line []byte) ([]jsonrpc.Message, error) {
	items, isBatch := []json.RawMessage{line}, line[0] == '['
	if isBatch {
		items = nil
		_ = json.Unmarshal(line, &items) // it is an array
	}
	if len(items) == 0 {
		return nil, errors.New("the batch is empty")
	}
	messages := make([]jsonrpc.Message, len(items))
	for i, item := range items {
		message, err := jsonrpc.DecodeMessage(item)
		if err != nil {
			return nil, err
		}
		messages[i] = message
	}
	if !isBatch {
		return messages, nil
	}
	return messages, b.expect(messages)
}

func (b *batches) expect(messages []jsonrpc.Message) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	ids := map[jsonrpc.ID]bool{}
	for _, message := range messages {
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
			if ids[request.ID] || b.open[request.ID] != nil {
				return fmt.Errorf("the id %v is in use", request.ID.Raw())
			}
			ids[request.ID] = true
		}
	}
	whole := &batch{requests: len(ids)}
	for id := range ids {
		b.open[id] = whole
	}
	return nil
}

// join returns what to send for an answer: itself, its whole batch, or nil
// while that lacks others.
func (b *batches) join(id jsonrpc.ID, answer []byte) []byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	whole := b.open[id]
	if whole == nil {
		return answer
	}
	delete(b.open, id)
	whole.answers = append(whole.answers, answer)
	if len(whole.answers) < whole.requests {
		return nil
	}
	return slices.Concat([]byte("["), bytes.Join(whole.answers, []byte(",")), []byte("]"))
}

package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// lastWriteWait is how long a server that has been told to stop waits for its
// client to take a message.
const lastWriteWait = time.Second

// A lineConnection carries one message a line. The SDK's own ends at the first
// line that it cannot read, and waits for ever on a client that reads nothing.
type lineConnection struct {
	in      io.ReadCloser
	out     io.WriteCloser
	longest int
	stopped <-chan struct{}

	incoming chan jsonrpc.Message
	readErr  error // may be read once incoming is closed
	outgoing chan outgoingLine
	closed   chan struct{}
	close    func() error

	batches batches
}

type outgoingLine struct {
	data    []byte
	written chan error
}

// byLines takes over the streams of a transport that has them.
func byLines(transport sdk.Transport, longest int) sdk.Transport {
	switch t := transport.(type) {
	case *sdk.StdioTransport:
		return &lineConnection{in: os.Stdin, out: keptOpen{os.Stdout}, longest: cmp.Or(t.MaxLineLength, longest)}
	case *sdk.IOTransport:
		return &lineConnection{in: t.Reader, out: t.Writer, longest: cmp.Or(t.MaxLineLength, longest)}
	}
	return transport
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }

func (c *lineConnection) Connect(ctx context.Context) (sdk.Connection, error) {
	if c.longest < 0 { // the SDK's word for no limit
		c.longest = math.MaxInt
	}
	c.incoming, c.outgoing, c.closed = make(chan jsonrpc.Message), make(chan outgoingLine), make(chan struct{})
	c.stopped, c.batches.open = ctx.Done(), map[jsonrpc.ID]*batch{}
	c.close = sync.OnceValue(func() error {
		close(c.closed)
		return errors.Join(c.in.Close(), c.out.Close())
	})
	go c.readLines()
	go c.writeLines()
	return c, nil
}

func (c *lineConnection) SessionID() string { return "" }
func (c *lineConnection) Close() error      { return c.close() }

func (c *lineConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, open := <-c.incoming:
		if !open {
			return nil, c.readErr
		}
		return message, nil
	case <-c.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *lineConnection) readLines() {
	defer close(c.incoming)
	reader := bufio.NewReader(c.in)
	for c.readErr == nil {
		var line []byte
		line, c.readErr = readLine(reader, c.longest)
		for _, message := range c.decode(line) {
			select {
			case c.incoming <- message:
			case <-c.closed:
			}
		}
	}
}

// readLine keeps no more of a line than shows that it is too long.
func readLine(reader *bufio.Reader, longest int) (line []byte, err error) {
	for {
		part, err := reader.ReadSlice('\n')
		if len(line) <= longest {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// decode returns the messages of a line, and answers one that holds none.
func (c *lineConnection) decode(line []byte) []jsonrpc.Message {
	if len(line) > c.longest {
		c.refuse(nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("The line is longer than %d bytes.", c.longest))
		return nil
	}
	line = bytes.Trim(line, " \t\r\n\uFEFF")
	switch {
	case len(line) == 0:
		return nil
	case !json.Valid(line):
		c.refuse(nil, jsonrpc.CodeParseError, "The line is not JSON. Send each message on one line.")
		return nil
	}
	messages, err := c.batches.split(line)
	if err != nil {
		c.refuse(line, jsonrpc.CodeInvalidRequest, fmt.Sprintf("The line is not a JSON-RPC message: %v.", err))
		return nil
	}
	return messages
}

// refuse answers a line with an error, under the line's id if it has one.
func (c *lineConnection) refuse(line []byte, code int64, message string) {
	var request struct{ ID any }
	_ = json.Unmarshal(line, &request) // without an id, the answer's is null
	id, _ := jsonrpc.MakeID(request.ID)
	answer, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": id.Raw(), "error": jsonrpc.Error{Code: code, Message: message}})
	_ = c.send(answer) // the next write fails as well, and ends the connection
}

func (c *lineConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	if response, ok := message.(*jsonrpc.Response); ok {
		data = c.batches.join(response.ID, data)
	}
	if data == nil {
		return nil
	}
	return c.send(data)
}

func (c *lineConnection) send(data []byte) error {
	line := outgoingLine{append(data, '\n'), make(chan error, 1)}
	outgoing, stopped := c.outgoing, c.stopped
	var givenUp <-chan time.Time
	for {
		select {
		case outgoing <- line:
			outgoing = nil
		case err := <-line.written:
			return err
		case <-stopped:
			stopped, givenUp = nil, time.After(lastWriteWait)
		case <-givenUp:
			return errors.New("the client has stopped reading")
		case <-c.closed:
			return sdk.ErrConnectionClosed
		}
	}
}

func (c *lineConnection) writeLines() {
	for {
		select {
		case line := <-c.outgoing:
			_, err := c.out.Write(line.data)
			line.written <- err
		case <-c.closed:
			return
		}
	}
}

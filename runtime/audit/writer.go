package audit

import (
	"bytes"
	"context"
	"io"
	"sync"
)

// A Writer is an observer that writes each record as one line of JSON, in one
// call of Write. It holds nothing back, so there is nothing to flush.
type Writer struct {
	mu   sync.Mutex
	out  io.Writer
	line []byte
	torn bool // the last write ended within a line
}

// NewWriter returns a Writer to out, which need not be safe for concurrent use.
func NewWriter(out io.Writer) *Writer {
	return &Writer{out: out}
}

// Observe writes the record.
func (w *Writer) Observe(_ context.Context, record Record) error {
	w.mu.Lock()
	defer w.mu.Unlock()

	line := record.appendJSON(append(w.line[:0], '\n'))
	flatten(line[1:])
	line = append(line, '\n')
	w.line = line
	if !w.torn {
		line = line[1:]
	}
	n, err := w.out.Write(line)
	if n > 0 {
		w.torn = line[n-1] != '\n'
	}
	if err == nil && n < len(line) {
		return io.ErrShortWrite
	}
	return err
}

// flatten puts valid JSON on one line. A line break in it can only be the
// layout of pretty-printed arguments.
func flatten(text []byte) {
	for _, c := range []byte("\n\r") {
		rest := text
		for i := bytes.IndexByte(rest, c); i >= 0; i = bytes.IndexByte(rest, c) {
			rest[i], rest = ' ', rest[i+1:]
		}
	}
}

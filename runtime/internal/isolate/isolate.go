// Package isolate runs the code of handlers and hosts, which may panic, exit its
// goroutine or ignore its context.
package isolate

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
)

// Call runs f and returns its error, or else one that describes its panic. The
// goroutine is for Goexit, which cannot be recovered.
func Call(f func() error) error { return <-start(f) }

// Do is Call for code that has no error to return.
func Do(f func()) error { return Call(func() error { f(); return nil }) }

// Ask is like Call, and stops waiting when ctx ends.
func Ask[Q, A any](ctx context.Context, ask func(context.Context, Q) (A, error), question Q) (A, error) {
	var answer, none A
	done := start(func() (err error) {
		answer, err = ask(ctx, question)
		return err
	})
	select {
	case err := <-done:
		return answer, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

func start(f func() error) <-chan error {
	done := make(chan error, 1)
	go func() {
		completed := false
		defer func() {
			if !completed {
				done <- Panic(recover())
			}
		}()
		done <- f()
		completed = true
	}()
	return done
}

// Panic describes a recovered value, and is called while the goroutine unwinds.
// Its trace leaves out the arguments that debug.Stack prints, which may be private.
func Panic(value any) error {
	var text strings.Builder
	if value == nil {
		text.WriteString("the goroutine exited")
	} else {
		fmt.Fprintf(&text, "panic: %v", value)
	}
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); !strings.HasPrefix(frame.Function, "runtime.") {
			fmt.Fprintf(&text, "\n%s\n\t%s:%d", frame.Function, frame.File, frame.Line)
		}
	}
	return errors.New(text.String())
}

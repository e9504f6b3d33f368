package runtime

import (
	"errors"
	"fmt"
	"time"

	"github.com/toolgen-dev/toolgen/internal/toolspec"
	"github.com/toolgen-dev/toolgen/runtime/codec"
)

// ErrNotImplemented is returned by a handler that is not written yet. The call
// is answered with NOT_IMPLEMENTED, and counts as having changed nothing.
var ErrNotImplemented = errors.New("not implemented")

// A Category tells the model what to do about a declared error.
type Category = toolspec.Category

// The categories. In each, the handler vouches that nothing changed.
const (
	CategoryNominal   = toolspec.Nominal   // correct the call
	CategoryTransient = toolspec.Transient // try again
	CategoryFatal     = toolspec.Fatal     // stop and fetch a person
)

// ErrorInfo is what a tool's definition says about one of its errors.
type ErrorInfo struct {
	Code       string
	Category   Category
	Message    string
	Suggestion string
}

// An ErrorSpec is a declared error, tied to the Go type that stands for it.
type ErrorSpec struct {
	ErrorInfo
	shape   codec.AnyType    // of its details
	is      func(error) bool // without unwrapping
	find    func(error) error
	details func(declared error) codec.Value
	parse   func(details []byte) error // nil if they do not fit
}

// DeclareError declares that a handler which returns an E or a *E, wrapped or
// not, has failed as info says.
//
//go:noinline
func DeclareError[E error](details codec.Type[E], info ErrorInfo) ErrorSpec {
	return ErrorSpec{
		ErrorInfo: info,
		shape:     details,
		is: func(err error) bool {
			switch any(err).(type) {
			case E, *E:
				return standsFor(err, info.Code)
			}
			return false
		},
		find: func(err error) error {
			if value, ok := errors.AsType[E](err); ok && standsFor(value, info.Code) {
				return value
			}
			var pointer *E
			if target := any(&pointer); errors.As(err, target) && pointer != nil && standsFor(*pointer, info.Code) {
				return *pointer
			}
			return nil
		},
		details: func(declared error) codec.Value {
			value, _ := errors.AsType[E](declared)
			return codec.Of(details, &value)
		},
		parse: func(data []byte) error {
			var value E
			if report := codec.Of(details, &value).Decode(data, codec.Options{}); !report.OK() {
				return nil
			}
			return value
		},
	}
}

// standsFor lets one Go type serve several codes, where no types are generated.
func standsFor(err error, code string) bool {
	coded, ok := err.(interface{ DeclaredCode() string })
	return !ok || coded.DeclaredCode() == code
}

// Transient marks err as passing, and vouches that the handler changed nothing,
// unless it is returned after the handler's context has ended. It returns nil if err is nil.
func Transient(err error) error {
	return RetryAfter(err, 0)
}

// RetryAfter is like [Transient], and says how long to wait before the next
// try. It may wrap a declared transient error.
func RetryAfter(err error, wait time.Duration) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*transientError](err); ok {
		wait = max(wait, inner.wait)
	}
	return &transientError{err, wait}
}

type transientError struct {
	err  error
	wait time.Duration
}

func (e *transientError) Error() string { return fmt.Sprint(e.err) }
func (e *transientError) Unwrap() error { return e.err }

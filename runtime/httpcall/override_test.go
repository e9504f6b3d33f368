package httpcall_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/toolgen-dev/toolgen/runtime/httpcall"
)

type generated struct{ calls int }

func (g *generated) Pay() int        { return g.calls }
func (g *generated) PreviewPay() int { return g.calls }

type (
	payer interface {
		Pay() int
		PreviewPay() int
	}
	embeds          struct{ *generated }
	byValue         struct{ *generated }
	byPointer       struct{ generated }
	generic[T any]  struct{ *generated }
	inherits[T any] struct{ *generated }
	previews        struct{ byValue }
	behindAnother   struct{ *byPointer }
	behindInterface struct{ payer }
)

func (byValue) Pay() int         { return 1 }
func (*byPointer) Pay() int      { return 2 }
func (*generic[T]) Pay() int     { return 3 }
func (previews) PreviewPay() int { return 4 }

func TestAnOverriddenWriteLosesTheGeneratedPreview(t *testing.T) {
	previewer := func(handler payer) any {
		return httpcall.Previewer[generated](handler, func(t reflect.Type) (write, preview reflect.Method) {
			write, _ = t.MethodByName("Pay")
			preview, _ = t.MethodByName("PreviewPay")
			return write, preview
		})
	}
	for _, h := range []payer{new(generated), embeds{}, new(embeds), inherits[int]{}, previews{}, behindInterface{embeds{}}} {
		assert.Equal(t, h, previewer(h), "%T", h)
	}
	for _, h := range []payer{byValue{}, new(byValue), new(byPointer), new(generic[int]), behindAnother{}, behindInterface{byValue{}}} {
		assert.Nil(t, previewer(h), "%T", h)
	}
}

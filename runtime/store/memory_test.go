package store_test

import (
	"testing"

	"github.com/toolgen-dev/toolgen/runtime/store"
	"github.com/toolgen-dev/toolgen/runtime/store/storetest"
)

func TestMemoryConforms(t *testing.T) {
	storetest.Run(t, func(*testing.T) func() store.Store {
		memory := store.NewMemory()
		return func() store.Store { return memory }
	})
}

package model

import (
	"github.com/toolgen-dev/toolgen/internal/httpspec"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// The `http` keys are loaded into the types that runtime/httpcall takes.
type (
	// An API is `toolgen: http`: what a toolset's requests share.
	API = httpspec.API
	// A Request is a tool's `http`. It lists every field of the input.
	Request = httpspec.Request
)

// HTTPTools returns the tools whose work is done by an HTTP request.
func (s *Toolset) HTTPTools() []*Tool {
	return lists.Keep(s.Tools, func(tool *Tool) bool { return tool.HTTP != nil })
}

package loop

import (
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/runtime"
)

// failures counts the turns in which a call has failed since it last succeeded.
type failures map[fingerprint]int

type fingerprint struct{ tool, arguments string }

// add counts one turn and returns a reply whose call has reached limit, or nil.
func (f failures) add(reg *runtime.Registry, replies Replies, limit int) *Reply {
	var repeated *Reply
	counted := map[fingerprint]bool{}
	for i, reply := range replies {
		id := fingerprintOf(reg, reply)
		switch {
		case !reply.IsError():
			delete(f, id)
		case !counted[id]:
			counted[id] = true
			f[id]++
			if f[id] >= limit && repeated == nil {
				repeated = &replies[i]
			}
		}
	}
	return repeated
}

// fingerprintOf leaves out what models vary when they repeat themselves: the
// order of members, the idempotency key, and where a long call gets cut.
func fingerprintOf(reg *runtime.Registry, reply Reply) fingerprint {
	call := reply.Call
	if reply.Code == CodeCutShort {
		return fingerprint{tool: call.Name}
	}
	arguments := jsontree.ParseLenient(call.Arguments)
	if arguments == nil {
		return fingerprint{call.Name, call.Arguments}
	}
	if tool, ok := reg.Tool(call.Name); ok {
		arguments.Delete(tool.Spec().KeyArgument)
	}
	return fingerprint{call.Name, arguments.Sorted().String()}
}

package codec

import (
	"github.com/go-faster/jx"
)

// maxKeyLength is the most characters that an idempotency key may have.
const maxKeyLength = 255

var (
	keyType    = String[string](MinLength(1), MaxLength(maxKeyLength)).node
	dryRunType = Bool[bool]().node
)

// addedArguments are the members that toolgen adds to an input's outermost
// object, and that its Go type does not have.
type addedArguments struct {
	keyName, dryRunName string
	sawKey, sawDryRun   bool

	key     string
	keySpan Span
	dryRun  bool
}

// addedArgument consumes the next value if name is that of an added argument.
func (d *decoder) addedArgument(name string, kind jx.Type) bool {
	a := &d.added
	if d.depth != 1 || name == "" || name != a.keyName && name != a.dryRunName {
		return false
	}
	mark, saw := len(d.notes), &a.sawDryRun
	if name == a.keyName {
		saw = &a.sawKey
	}
	switch {
	case *saw:
		d.repeated()
	case name == a.keyName:
		if d.findPrivate {
			a.keySpan = d.spanOf(d.peek())
		}
		keyType.decode(d, kind, pointerOf(&a.key))
	case !d.nullAsAbsent(dryRunType, kind):
		dryRunType.decode(d, kind, pointerOf(&a.dryRun))
	}
	*saw = true
	d.underField(mark, name)
	return true
}

// endArguments runs at the end of the outermost object.
func (d *decoder) endArguments() {
	a := &d.added
	if a.keyName != "" && !a.sawKey {
		mark := len(d.notes)
		d.wrongShape(func() string {
			return "is required: a string that you make up for this action, and send again only to retry it"
		})
		d.underField(mark, a.keyName)
	}
	a.sawKey, a.sawDryRun = false, false // a union reads the object again
}

// names returns the added arguments that are expected at this depth.
func (a *addedArguments) names(depth int) []string {
	var names []string
	for _, name := range []string{a.keyName, a.dryRunName} {
		if name != "" && depth == 1 {
			names = append(names, name)
		}
	}
	return names
}

package naming

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/casing"
)

// A claimant is something that wants a Go name.
type claimant struct {
	pos      model.Pos
	what     string   // for messages, as in "the tool get_user"
	tools    *big.Int // the tools that bring it into the package; nil if it is always there
	explicit bool     // its name comes from @go
}

// givesWayTo reports whether c can take another name without that being a
// rename: no tool brings c without bringing the holder too.
func (c claimant) givesWayTo(holder claimant) bool {
	if c.explicit {
		return false
	}
	return holder.tools == nil || new(big.Int).AndNot(c.tools, holder.tools).Sign() == 0
}

// A scope hands out the identifiers of one Go namespace.
type scope struct {
	holders  map[string]claimant
	reserved []string
	problems *model.Diagnostics
}

func newScope(problems *model.Diagnostics, reserved ...string) scope {
	return scope{holders: map[string]claimant{}, reserved: reserved, problems: problems}
}

func (s scope) holder(key string) (claimant, bool) {
	if slices.ContainsFunc(s.reserved, func(name string) bool { return strings.EqualFold(name, key) && casing.Camel(name) == key }) {
		return claimant{what: "a name that toolgen generates"}, true
	}
	holder, taken := s.holders[key]
	return holder, taken
}

// claim returns want, or want with suffix if that is taken and c may give way.
// Names are told apart in camel case, in which their variables are declared.
func (s scope) claim(want, suffix string, c claimant) string {
	name := want
	for n := 1; ; n++ {
		key := casing.Camel(name)
		holder, taken := s.holder(key)
		if !taken {
			s.holders[key] = c
			return name
		}
		if !c.givesWayTo(holder) {
			s.clash(name, c, holder)
			return name
		}
		if name = want + suffix; n > 1 || suffix == "" {
			name += strconv.Itoa(n + 1)
		}
	}
}

// demand claims a name that has no alternative, and reports whether it was free.
func (s scope) demand(name string, c claimant) bool {
	before := len(*s.problems)
	c.explicit = true
	s.claim(name, "", c)
	return len(*s.problems) == before
}

func (s scope) clash(name string, c, holder claimant) {
	other := holder.what
	if holder.pos.Line > 0 {
		other += " (line " + strconv.Itoa(holder.pos.Line) + ")"
	}
	s.problems.Errorf(c.pos, "give it a name of its own with @go(Name)",
		"%s would be %s in Go, which clashes with %s", c.what, name, other)
}

package importer

import (
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// A graph holds the types of all tools. Each type is a Definition, with no name
// unless it came from $defs, and everything inside it is a Ref. So a type is
// built once however often it is used, and only expand decides which are
// written in place.
type graph struct {
	remarks map[*model.Definition][]remark
	apart   map[*model.Definition]bool // must not be written in place
	results map[*record]*model.Definition
}

func ref(def *model.Definition) *model.Type { return &model.Type{Kind: model.Ref, Def: def} }

func anonymous(t *model.Type) *model.Definition { return &model.Definition{Type: t} }

// nameless returns a reference to a new definition of t.
func nameless(t model.Type) *model.Type { return ref(anonymous(&t)) }

func anything() *model.Type { return nameless(model.Type{Kind: model.Any}) }

func freeObject() *model.Type { return nameless(model.Type{Kind: model.Object, Rest: anything()}) }

// cutEndless makes a field optional where each object would have to hold another
// of its kind without end. Generators write that for a pointer that may be nil.
func (l *lowerer) cutEndless() {
	done := map[*model.Definition]bool{}
	var loops func(*model.Definition) bool
	loops = func(def *model.Definition) bool {
		if finished, seen := done[def]; seen {
			return !finished
		}
		done[def] = false
		if branches := def.Type.Branches; len(branches) == 1 && loops(branches[0].Def) {
			delete(done, def)
			return true
		}
		for _, f := range def.Type.Fields {
			if f.Required && loops(f.Type.Def) {
				f.Required = false
				l.remark(def, l.lose(l.places[def], "not enforced: that %q is required (each one would have to hold another)", brief(f.Name)))
			}
		}
		done[def] = true
		return false
	}
	for _, def := range l.built {
		if def.Type.Kind == model.Object {
			loops(def)
		}
	}
}

// findLoose marks the types that have lost a constraint, or hold one that has. A
// valid value may then match two branches, so their oneOf must become anyOf.
func (l *lowerer) findLoose() {
	l.loose = map[*model.Definition]bool{}
	users := map[*model.Definition][]*model.Definition{}
	for _, def := range l.built {
		for _, used := range children(def) {
			users[used] = append(users[used], def)
		}
	}
	var mark func(*model.Definition)
	mark = func(def *model.Definition) {
		if !l.loose[def] {
			l.loose[def] = true
			for _, user := range users[def] {
				mark(user)
			}
		}
	}
	for _, def := range l.built {
		if slices.ContainsFunc(l.remarks[def], func(m remark) bool { return m.lost }) {
			mark(def)
		}
	}
}

func references(def *model.Definition) []*model.Type {
	return lists.Keep(slices.Collect(def.Type.All()), func(t *model.Type) bool { return t.Kind == model.Ref })
}

// children returns what a definition refers to, once for each reference.
func children(def *model.Definition) []*model.Definition {
	return lists.Map(references(def), func(t *model.Type) *model.Definition { return t.Def })
}

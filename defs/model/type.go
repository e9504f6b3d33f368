package model

import (
	"iter"
	"slices"
)

// A Kind is the shape of a Type.
type Kind string

// The kinds of type.
const (
	Any    Kind = "any"
	Null   Kind = "null" // null alone; `T | null` is T with Nullable set
	Bool   Kind = "boolean"
	Int    Kind = "integer"
	Number Kind = "number"
	String Kind = "string"
	List   Kind = "list"
	Tuple  Kind = "tuple"
	Object Kind = "object" // a struct, an open struct or a map
	Union  Kind = "union"
	Ref    Kind = "ref"
)

// Family returns the kind that stands for k in JSON, which has no integers and
// no tuples.
func (k Kind) Family() Kind {
	switch k {
	case Int:
		return Number
	case Tuple:
		return List
	}
	return k
}

// A Type is a set of JSON values. Types form a tree, in which no node stands
// twice; only a Ref leads elsewhere. Fields that do not apply to Kind are zero.
type Type struct {
	Pos      Pos
	Kind     Kind
	Nullable bool   // null is admitted too
	PII      bool   // the whole value is masked in records
	Doc      string // comment on a list item, map value or union branch

	// GoName is the Go type declared for an enum, struct, tuple or union, and
	// for the root of a definition, an input or an output.
	GoName string

	// Bound is the existing Go type that @go(type=...) asks for, or nil. It
	// stands for the values other than null.
	Bound *GoType

	// Def is what a Ref stands for. A Ref adds nothing but Nullable, PII, Doc and
	// Bound. On a scalar, Def is the definition that was narrowed to make it, as
	// in `#ID & !="root"`: it lends its Go type, and all constraints are here.
	Def *Definition

	// Bool, Int, Number and String.
	Enum     []Value          // the only values admitted; they meet all other constraints
	GoEnum   []string         // the Go constant for each of Enum, where GoName is set
	EnumDocs map[Value]string // the comments on some of Enum
	Excluded []Value          // from !=

	// Int and Number.
	Min, Max   *Bound
	MultipleOf []Value
	Sized      string // "int8" to "uint64" where the CUE says so; Min and Max hold its range

	// Size counts the code points of a String, the items of a List or Tuple
	// and the members of an Object.
	Size Size

	// String.
	Patterns    []string // Go syntax, unanchored unless they say so
	NotPatterns []string
	Prefixes    []string
	Suffixes    []string
	Contains    []string
	Format      string // such as "email"
	Time        bool   // time.Time in CUE and in Go; Format is "date-time"

	// List and Tuple.
	Elems  []*Type // a tuple's leading items, all required
	Items  *Type   // every further item; nil for a closed tuple
	Unique bool

	// Object.
	Fields       []*Field
	Rest         *Type // type of members not in Fields; nil if closed, Any for `...`
	Keys         *Type // a String (or Ref) that those members' names must meet, or nil
	Comparisons  []Comparison
	Conditionals []Conditional
	Choices      []Choice

	// Union. A value takes the first branch that it matches. No branch is
	// Null, Nullable or itself a Union, except through a Ref.
	Branches  []*Type
	GoFields  []string // the Go field for each branch
	Exclusive bool     // from matchN(1, ...): a value must match one branch only
}

// A GoType is an exported type of another Go package.
type GoType struct {
	Pos  Pos
	Path string // the package's import path; empty for a type that needs none
	Name string

	// The rest comes from Go's source, if gen.Generate could read that.
	Package   string // the package's name
	ZeroIsNil bool   // the zero value stands for null or absence, so no pointer does
	Fitted    *Type  // the bound type, with its parts bound to this one's
}

// Is reports whether two bindings, either of which may be nil, name one type.
func (g *GoType) Is(other *GoType) bool {
	return g == other || g != nil && other != nil && g.Path == other.Path && g.Name == other.Name
}

// A Bound is one end of a range of numbers.
type Bound struct {
	Value     Value
	Exclusive bool
}

// A Size is a range of counts.
type Size struct {
	Min int
	Max *int // nil if unbounded
}

// A Field is a named member of an object. Doc, Deprecated and Examples come
// from the definitions that it refers to, where it has none of its own.
type Field struct {
	Pos        Pos
	Name       string
	GoName     string
	Doc        string
	Deprecated string // the reason; empty unless deprecated
	Examples   []Value
	Type       *Type
	Required   bool
	Default    Value // empty if none; a field with a default is not Required
	Host       bool  // the host supplies it, unseen by the model; only at the top of an input
}

// Optional reports whether the field can be absent after decoding.
func (f *Field) Optional() bool { return !f.Required && f.Default == "" }

// A Comparison holds a field against a sibling, as in `hi!: int & >=lo`. Both
// are numbers, or both strings. It applies when both have a value.
type Comparison struct {
	Pos   Pos
	Field string
	Op    string // <, <=, >, >=, == or !=
	Other string
}

// A Conditional requires or forbids fields when a Condition holds.
type Conditional struct {
	Pos     Pos
	When    Condition
	Require []string
	Forbid  []string
}

// A Condition holds when Field, with its default applied, is one of Values;
// with no Values, when it is present. Negated turns the whole of that around.
type Condition struct {
	Field   string
	Values  []Value
	Negated bool
}

// A Choice limits how many groups of fields are given, as matchN does. A group
// counts when all of its fields are present.
type Choice struct {
	Pos    Pos
	Groups [][]string
	Count  Size
}

// Resolve follows Refs to the type that holds the constraints.
func (t *Type) Resolve() *Type {
	for t.Kind == Ref {
		t = t.Def.Type
	}
	return t
}

// Unnamed returns a copy of what t resolves to, with the null and the @pii of
// the Refs on the way, and with nothing that chooses its Go type.
func (t *Type) Unnamed() *Type {
	c := *t.Resolve()
	for ref := t; ref.Kind == Ref; ref = ref.Def.Type {
		c.Nullable, c.PII = c.Nullable || ref.Nullable, c.PII || ref.PII
	}
	c.GoName, c.GoEnum, c.Def, c.Bound = "", nil, nil, nil
	return &c
}

// AdmitsNull reports whether null is a value of t.
func (t *Type) AdmitsNull() bool {
	if t.Kind == Ref && !t.Nullable {
		return t.Def.Type.AdmitsNull()
	}
	for _, branch := range t.Branches {
		if branch.AdmitsNull() {
			return true
		}
	}
	return t.Nullable || t.Kind == Null || t.Kind == Any
}

// NeedsNil reports whether t's Go type needs nil to stand for null.
func (t *Type) NeedsNil() bool {
	kind := t.Resolve().Kind
	return t.AdmitsNull() && kind != Any && kind != Null
}

// IsMap reports whether t is an object with free keys and no named fields.
func (t *Type) IsMap() bool {
	return t.Kind == Object && len(t.Fields) == 0 && t.Rest != nil
}

// IsTime reports whether t's Go type is time.Time.
func (t *Type) IsTime() bool { return t.Time && len(t.Enum) == 0 }

// OnlyBool returns the one value of a Bool that does not admit both.
func (t *Type) OnlyBool() (value, ok bool) {
	admits := func(v Value) bool {
		return (len(t.Enum) == 0 || slices.Contains(t.Enum, v)) && !slices.Contains(t.Excluded, v)
	}
	return admits("true"), admits("true") != admits("false")
}

// Field returns the field with the given name, or nil.
func (t *Type) Field(name string) *Field {
	for _, f := range t.Fields {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// Tag returns the field that tells a union's branches apart: each branch is an
// object that requires it, with constants that no other branch has. It returns
// "" if there is no such field.
func (t *Type) Tag() string {
	if t.Kind != Union {
		return ""
	}
	for _, f := range t.Branches[0].Resolve().Fields {
		if canTag(f) && t.taggedBy(f.Name) {
			return f.Name
		}
	}
	return ""
}

// StringTags returns a union's Tag and each branch's values for it. If there is
// no tag, or its values are not all strings, it returns "" and no values.
func (t *Type) StringTags() (tag string, values [][]string) {
	values = make([][]string, len(t.Branches))
	tag = t.Tag()
	if tag == "" {
		return "", values
	}
	for i, branch := range t.Branches {
		constants := branch.Resolve().Field(tag).Type.Resolve()
		if constants.Kind != String {
			return "", make([][]string, len(t.Branches))
		}
		values[i] = Texts(constants.Enum)
	}
	return tag, values
}

func canTag(f *Field) bool {
	return f != nil && f.Required && !f.Type.AdmitsNull() && len(f.Type.Resolve().Enum) > 0
}

func (t *Type) taggedBy(name string) bool {
	var tags []*Type
	for _, branch := range t.Branches {
		f := branch.Resolve().Field(name)
		if !canTag(f) {
			return false
		}
		tags = append(tags, f.Type)
	}
	return distinctConstants(tags)
}

// All yields t and every type inside it, parents first. It does not follow Refs.
func (t *Type) All() iter.Seq[*Type] {
	return func(yield func(*Type) bool) { t.walk(yield) }
}

func (t *Type) walk(yield func(*Type) bool) bool {
	if t == nil {
		return true
	}
	if !yield(t) {
		return false
	}
	for _, f := range t.Fields {
		if !f.Type.walk(yield) {
			return false
		}
	}
	for _, children := range [][]*Type{t.Elems, t.Branches, {t.Items, t.Keys, t.Rest}} {
		for _, child := range children {
			if !child.walk(yield) {
				return false
			}
		}
	}
	return true
}

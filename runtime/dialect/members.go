package dialect

import (
	"fmt"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

func (r *rewriter) copyMembers(s, source *jsontree.Node) {
	rest := source.Get("additionalProperties")
	if r.closed && !rest.IsFalse() {
		r.fallBack("cannot express a map or an open object", "close the object, or use a list of key and value pairs")
	}
	properties, required, inProse := r.copyProperties(source)
	if inProse != nil {
		if rest.Len() > 0 { // as a keyword it would hold for those properties too
			inProse = append(inProse, fmt.Sprintf("Any other property has the schema %s.", r.copy(rest)))
		}
		say(s, strings.Join(inProse, "\n"))
		rest = nil
		for _, rule := range []string{"allOf", "if", "then", "else"} { // they may name such a property
			s.Delete(rule)
		}
	}
	s.Set("properties", properties)
	if len(required) > 0 || r.allRequired {
		s.Set("required", jsontree.NewStrings(required...))
	} else {
		s.Delete("required")
	}
	if rest.Kind() == jsontree.Object && !r.closed {
		s.Set("additionalProperties", r.copy(rest))
	} else if rest.IsFalse() {
		s.Set("additionalProperties", rest)
	}
	if r.ordering && properties.Len() > 1 {
		s.Set("propertyOrdering", jsontree.NewStrings(properties.Keys()...))
	}
}

func (r *rewriter) copyProperties(source *jsontree.Node) (properties *jsontree.Node, required, inProse []string) {
	properties = jsontree.NewObject()
	wasRequired := lists.Set(lists.Map(source.Get("required").Items(), (*jsontree.Node).Str))
	for name, from := range source.Get("properties").Members() {
		r.path = append(r.path, name)
		outer := r.cyclic
		r.cyclic = false
		property := r.copyNamed(from)
		switch {
		case r.refusalOf(name) != "":
			inProse = append(inProse, r.describe(name, property, wasRequired[name]))
		case wasRequired[name] && r.cyclic:
			properties.Set(name, say(property, "Required."))
		case wasRequired[name]:
			properties.Set(name, property)
			required = append(required, name)
		case r.allRequired:
			properties.Set(name, r.nullForAbsent(property, from))
			required = append(required, name)
		default:
			properties.Set(name, property)
		}
		r.cyclic, r.path = outer, r.path[:len(r.path)-1]
	}
	return properties, required, inProse
}

// refusalOf says why the target cannot take a property's name, or returns "".
func (r *rewriter) refusalOf(name string) string {
	switch {
	case r.profile.propertyName != nil && !r.profile.propertyName.MatchString(name):
		return fmt.Sprintf("%s takes only property names that match %s", r.target, r.profile.propertyName)
	case name == "$ref":
		return fmt.Sprintf("some servers that speak %s take a property named $ref for a reference", r.target)
	}
	return ""
}

// describe puts a property in words, since a name that the target refuses would
// fail the whole request.
func (r *rewriter) describe(name string, property *jsontree.Node, required bool) string {
	if r.closed {
		r.fallBack("cannot express a property that it has no name for", "rename the property")
	} else {
		r.report(BadName, r.refusalOf(name)+", so this one is described in prose", "rename it")
	}
	need := "optional"
	if required {
		need = "required"
	}
	return fmt.Sprintf("Also has the %s property %s, with the schema %s.", need, jsontree.NewString(name), property)
}

// nullForAbsent lets the model leave out a property that it has to write.
func (r *rewriter) nullForAbsent(property, source *jsontree.Node) *jsontree.Node {
	if r.refs.admitsNull(source) {
		if source.Get("default").Kind() != jsontree.Null {
			r.fallBack("cannot tell an absent value from null here", "make the field either optional or nullable")
		}
		return property
	}
	nullable := jsontree.NewObject().Set("anyOf", property.Get("anyOf")).Set("description", property.Delete("description"))
	if !nullable.Has("anyOf") {
		nullable.Set("anyOf", jsontree.NewArray(property))
	}
	nullable.Get("anyOf").Append(jsontree.NewObject().Set("type", jsontree.NewString("null")))
	return say(nullable, "Null leaves it out.")
}

package defs_test

import (
	"fmt"
	"regexp"
	"strings"

	"pgregory.net/rapid"
)

// A composer draws a type that is put together from parts. Unlike a drawer it
// does not know what the result admits: its values are any that use its few names.
type composer struct{ drawer }

var composedNames = []string{"a", "b", "c", "k"}

func (c *composer) declare(sigil, cue string) string {
	name := fmt.Sprintf("%s%sPart%d", sigil, c.name, len(c.definitions))
	c.definitions = append(c.definitions, name+": "+cue)
	return name
}

func (c *composer) hidden(cue string) string { return c.declare("_", cue) }

func (c *composer) number() string {
	plain := c.one("int", "int", "int", "int & >=2", "int & <=2", "(1 | 2)", "(2 | 3)", "int & !=2")
	switch c.upTo(9) {
	case 0:
		return c.declare("#", plain)
	case 1:
		return c.hidden(plain)
	case 2:
		return "int & <=" + c.hidden(c.one("2", "*2 | int", "1 + 1", "len([0, 0])"))
	case 3:
		return "or([for n in [1, 2, 3] if n != " + c.one("1", "3") + " {n}])"
	case 4:
		return "(" + c.declare("#", plain) + " & " + c.number() + ")"
	}
	return plain
}

func (c *composer) field(name string, depth int) string {
	switch {
	case name == "k":
		return c.one(`k!: "x"`, `k!: "y"`, `k!: "x" | "y"`, `k: *"x" | "y"`, `k?: string`)
	case name == "c" && depth > 0:
		return "c?: " + fmt.Sprintf(c.one("%s", "%s", "[...%s]", "null | %s"), c.composed(depth-1))
	case name == "c":
		return ""
	case c.chance(6):
		return name + ": *2 | " + c.number()
	}
	return name + c.one("?", "?", "?", "!") + ": " + c.number()
}

// decls returns the contents of a pair of braces.
func (c *composer) decls(depth int) string {
	var decls []string
	for _, name := range composedNames {
		if c.chance(3) {
			continue
		}
		field := c.field(name, depth)
		form := c.upTo(12)
		switch {
		case form == 0:
			field = "if " + c.hidden(c.one("true", "false", "*true | bool")) + " {" + field + "}"
		case name == "k" || name == "c": // the other forms make a number
		case form == 1:
			field = fmt.Sprintf("for name, t in {%s: %s} {(name)?: t}", name, c.number())
		case form == 2:
			local := fmt.Sprint("L", name, c.upTo(1e6))
			field = fmt.Sprintf("let %s = %s\n%s?: %[1]s", local, c.number(), name)
		case form == 3:
			field = fmt.Sprintf("_%s: %s\n%[1]s?: _%[1]s", name, c.number())
		}
		decls = append(decls, field)
	}
	return strings.Join(decls, "\n")
}

// ruled returns a struct with a rule across its fields.
func (c *composer) ruled() string {
	return c.one(
		"{\nA=a!: int\nb?: int & >=A\nk?: string\n}",
		"{\nk!: \"x\" | \"y\"\nif k == \"x\" {a?: int}\nif k != \"x\" {b?: int}\n}",
		"{\nk!: \"x\" | \"y\"\na?: int\nb?: int\nif a != _|_ {b?: _|_}\n}",
		"{\nk!: \"x\" | \"y\"\na?: int\nif a != _|_ {b!: int}\n}",
		"{\nk?: string\n[=~\"^[ab]$\"]: int & <=2\n}",
		"{\nk?: string\na?: int\n...\n}",
		"({k?: string, a?: int, b?: int} & struct.MaxFields(2))",
		"{\na!: int\nlet least = a\nb?: int & >least\n}",
		"{\nk!: \"x\" | \"y\"\na?: int\nb?: int\nif k == \"x\" {a!: _}\n}",
		"{\nk!: \"x\" | \"y\"\na?: int\nlet isY = k == \"y\"\nif isY {b!: int}\n}",
		"{\nk: *\"x\" | \"y\"\na?: int\nb?: int\n_isX: k == \"x\"\nif !_isX {a?: _|_}\n}",
	)
}

// composed returns a struct, or a union of them.
func (c *composer) composed(depth int) string {
	if depth == 0 {
		if c.chance(3) {
			return c.ruled()
		}
		return "{\n" + c.decls(0) + "\n}"
	}
	part := func() string {
		return c.declare(c.one("#", "#", "_"), c.composed(depth-1))
	}
	switch c.upTo(9) {
	case 0, 1:
		return "{\n" + part() + "\n" + c.decls(depth-1) + "\n}"
	case 2:
		return "(" + part() + " & " + part() + ")"
	case 3:
		return "{\n" + part() + " & " + part() + "\n" + c.decls(0) + "\n}"
	case 4:
		return "(" + part() + " & close({\n" + c.decls(0) + "\n}))"
	case 5:
		return "(" + c.one("", "*") + c.declare("#", "{\nk!: \"x\"\n"+c.field("a", 0)+"\n}") + " | " + c.declare("#", "{\nk!: \"y\"\n"+c.field("b", 0)+"\n}") + ")"
	case 6:
		twice := c.declare("#", c.composed(depth-1))
		c.definitions = append(c.definitions, twice+": {\n"+c.decls(0)+"\n}")
		return twice
	case 7:
		return "(" + part() + " & {\n" + c.field(c.one(composedNames...), 0) + "\n})"
	}
	return "{\n" + c.decls(depth) + "\n}"
}

func (c *composer) arguments(depth int) string {
	var members []string
	for _, name := range composedNames {
		value := c.one("1", "2", "2", "2", "3")
		switch {
		case name == "k" && c.chance(5), name != "k" && c.chance(2), name == "c" && c.chance(2):
			continue
		case name == "k":
			value = c.one(`"x"`, `"y"`)
		case name == "c" && depth > 0 && !c.chance(3):
			value = fmt.Sprintf(c.one("%s", "%s", "[%s]"), c.arguments(depth-1))
		}
		members = append(members, fmt.Sprintf("%q:%s", name, value))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func composedTrials(name string, values int) *rapid.Generator[trial] {
	return rapid.Custom(func(t *rapid.T) trial {
		c := &composer{drawer{T: t, name: name}}
		input := c.composed(2)
		drawn := trial{name: name, isComposed: true, declarations: append(c.definitions, "#"+name+": "+input)}
		drawn.cue = strings.Join(drawn.declarations, "\n") + "\n"
		// To CUE a field with a default is always given, whatever an if or a size asks.
		drawn.trapsCUE = regexp.MustCompile(`[\n{][ab]: \*2`).MatchString(drawn.cue) && regexp.MustCompile(`if (k|a|isY|!_isX)`).MatchString(drawn.cue) ||
			strings.Contains(drawn.cue, ": *") && strings.Contains(drawn.cue, "MaxFields")
		for range values {
			drawn.addArguments(c.arguments(1))
		}
		return drawn
	})
}

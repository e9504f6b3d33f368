package dialect

import "github.com/toolgen-dev/toolgen/internal/jsontree"

func encodeAnthropic(t Tool) *jsontree.Node {
	n := t.introduce(jsontree.NewObject()).Set("input_schema", t.parameters())
	if len(t.Examples) > 0 {
		n.Set("input_examples", t.source.Get("inputSchema").Get("examples"))
	}
	return t.markStrict(n)
}

// encodeOpenAI always writes strict: without it, the Responses API makes the
// schema strict by itself, and models then fill every optional property.
func encodeOpenAI(t Tool, n *jsontree.Node) *jsontree.Node {
	return t.introduce(n).Set("parameters", t.parameters()).Set("strict", jsontree.NewBool(t.Strict))
}

func encodeBedrock(t Tool) *jsontree.Node {
	spec := t.introduce(jsontree.NewObject()).Set("inputSchema", jsontree.NewObject().Set("json", t.parameters()))
	return jsontree.NewObject().Set("toolSpec", t.markStrict(spec))
}

func function() *jsontree.Node {
	return jsontree.NewObject().Set("type", jsontree.NewString("function"))
}

func underTools(tools *jsontree.Node) *jsontree.Node {
	return jsontree.NewObject().Set("tools", tools)
}

func (t Tool) introduce(n *jsontree.Node) *jsontree.Node {
	n.Set("name", jsontree.NewString(t.Name))
	if t.Description != "" {
		n.Set("description", jsontree.NewString(t.Description))
	}
	return n
}

func (t Tool) markStrict(n *jsontree.Node) *jsontree.Node {
	if t.Strict {
		n.Set("strict", jsontree.NewBool(true))
	}
	return n
}

func (t Tool) parameters() *jsontree.Node { return jsontree.MustParse(string(t.Parameters)) }

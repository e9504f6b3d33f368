// Package dialect renders tool definitions in the form that each consumer
// takes. A keyword that a consumer lacks is put into words instead, and the
// registry enforces it all the same.
//
// The same tools always give the same bytes, which keeps prompt caches warm.
package dialect

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// A List is a toolset as one target takes it.
type List struct {
	Target   Target
	Tools    []Tool
	Findings []Finding
}

// A Tool holds the parts of one definition.
type Tool struct {
	Name        string
	Description string            // ends with the examples, unless the target has a field for them
	Parameters  json.RawMessage   // the schema of the arguments
	Examples    []json.RawMessage // set only if the target has a field for them
	Strict      bool              // the target is asked to hold the model to Parameters

	source *jsontree.Node // the MCP tool object
	subset *subset        // that Parameters keeps to
}

// A Finding is something that a target cannot take as it was defined.
type Finding struct {
	Tool string // empty if it concerns the whole list
	// Path has the names of the properties that lead to the place, from the
	// root of the input. Lists, maps and unions add no step.
	Path    []string
	Kind    Kind
	Message string
	Hint    string // what to do about it
}

// A Kind classifies a Finding.
type Kind string

// The kinds of finding.
const (
	BadName      Kind = "bad_name"       // of a tool, or of a property, which then moves to prose
	TooManyTools Kind = "too_many_tools" // for one request
	NotStrict    Kind = "not_strict"     // the tool is sent without strict mode
)

// Fatal reports whether the target would refuse the whole request.
func (f Finding) Fatal() bool { return f.Kind != NotStrict && len(f.Path) == 0 }

func (f Finding) String() string {
	text := f.Message + "; " + f.Hint
	if f.Tool == "" {
		return text
	}
	return strings.Join(append([]string{f.Tool}, f.Path...), ".") + ": " + text
}

// Err returns the fatal findings as an error, or nil if there are none.
func (l List) Err() error {
	return errors.Join(lists.Map(lists.Keep(l.Findings, Finding.Fatal), func(f Finding) error { return errors.New(f.String()) })...)
}

// Render turns the tool objects of a tools.json into target's form.
//
// With strict, it asks for the target's strict mode on every tool that the mode
// can express, within the target's budgets for a request, writes first. Each
// other tool gets a finding. MCP and Gemini have no such mode for a tool.
func Render(target Target, tools []json.RawMessage, strict bool) (List, error) {
	p, ok := profiles[target]
	if !ok {
		return List{}, fmt.Errorf("unknown target %q; the targets are %s", target, strings.Join(lists.Map(Targets, func(t Target) string { return string(t) }), ", "))
	}
	list := List{Target: target, Tools: make([]Tool, len(tools))}
	if p.maxTools > 0 && len(tools) > p.maxTools {
		message := fmt.Sprintf("%s takes at most %d tools in a request, and there are %d", target, p.maxTools, len(tools))
		list.Findings = append(list.Findings, Finding{Kind: TooManyTools, Message: message, Hint: "offer each agent a subset"})
	}
	for i, definition := range tools {
		source, err := jsontree.Parse(definition)
		if err != nil {
			return List{}, fmt.Errorf("tool %d: %w", i+1, err)
		}
		if source.Get("inputSchema").Get("type").Str() != "object" {
			return List{}, fmt.Errorf("tool %d: its inputSchema must have the type object", i+1)
		}
		list.Tools[i] = list.renderTool(p, source)
	}
	if strict && p.strict != nil {
		list.makeStrict(p)
	}
	return list, nil
}

func (l *List) renderTool(p profile, source *jsontree.Node) Tool {
	tool := Tool{Name: source.Get("name").Str(), Description: source.Get("description").Str(), source: source, subset: p.plain}
	if !p.toolName.MatchString(tool.Name) {
		message := fmt.Sprintf("%s takes only tool names that match %s", l.Target, p.toolName)
		l.Findings = append(l.Findings, Finding{Tool: tool.Name, Kind: BadName, Message: message, Hint: "rename the tool"})
	}
	input := source.Get("inputSchema")
	if p.plain == nil {
		tool.Parameters = input.Compact()
		return tool
	}

	r := rewrite(l.Target, p, p.plain, source)
	tool.Parameters = r.schema.Compact()
	l.Findings = append(l.Findings, r.findings...)
	for _, example := range input.Get("examples").Items() {
		if p.examples {
			tool.Examples = append(tool.Examples, example.Compact())
		} else {
			tool.Description = strings.TrimSpace(tool.Description + "\n\nExample arguments: " + example.String())
		}
	}
	return tool
}

// ToolJSON returns one of the list's tools as [List.JSON] has it, but compact.
func (l List) ToolJSON(i int) json.RawMessage {
	return profiles[l.Target].encodeTool(l.Tools[i]).Compact()
}

// JSON returns the list, indented, as a request holds it: the value of `tools`
// for Anthropic, OpenAI and Gemini, that of `toolConfig` for Bedrock, and the
// result of tools/list for MCP.
func (l List) JSON() []byte {
	p := profiles[l.Target]
	tools := jsontree.NewArray(lists.Map(l.Tools, p.encodeTool)...)
	if p.encodeList != nil {
		tools = p.encodeList(tools)
	}
	return tools.Indent()
}

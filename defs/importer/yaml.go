package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// How many values a file's aliases may stand for. A long text counts as several.
const (
	maxAliased    = 2_000_000
	bytesPerValue = 32
)

var plainWords = strings.NewReplacer("yaml: ", "", "found character that cannot start any token", "a tab, a backtick, @ or % cannot start a line or a value")

// A yamlReader gives the JSON that YAML stands for, in the order of writing.
type yamlReader struct {
	*reporter
	open    map[*yaml.Node]bool // the aliases being written out
	aliased int
	err     error
}

// parseYAML fills in root. Several documents are read as an array of them.
func parseYAML(data []byte, root *place, r *reporter) error {
	documents := &yaml.Node{Kind: yaml.SequenceNode}
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return fmt.Errorf("bad YAML: %s", plainWords.Replace(err.Error()))
		}
		if content := document.Content[0]; content.ShortTag() != "!!null" {
			documents.Content = append(documents.Content, content)
		}
	}
	if len(documents.Content) == 1 {
		documents = documents.Content[0]
	}
	y := &yamlReader{reporter: r, open: map[*yaml.Node]bool{}}
	root.Node = y.value(documents, root)
	return y.err
}

func (y *yamlReader) value(n *yaml.Node, at *place) *jsontree.Node {
	if len(y.open) > 0 {
		y.aliased += 1 + len(n.Value)/bytesPerValue
	}
	switch n.Kind {
	case yaml.AliasNode:
		return y.alias(n, at)
	case yaml.MappingNode:
		return y.object(n, at)
	case yaml.SequenceNode:
		array := jsontree.NewArray()
		for i, item := range n.Content {
			array.Append(y.value(item, at.child(fmt.Sprint(i))))
		}
		return array
	}
	return yamlScalar(n)
}

func (y *yamlReader) alias(n *yaml.Node, at *place) *jsontree.Node {
	switch {
	case y.err != nil:
	case y.open[n.Alias]:
		y.err = fmt.Errorf("bad YAML: line %d: the anchor %s holds itself; use $ref", n.Line, brief(n.Value))
	case y.aliased > maxAliased:
		y.err = fmt.Errorf("bad YAML: line %d: the aliases stand for more than %d values", n.Line, maxAliased)
	default:
		y.open[n.Alias] = true
		defer delete(y.open, n.Alias)
		return y.value(n.Alias, at)
	}
	return jsontree.NewNull()
}

func (y *yamlReader) object(n *yaml.Node, at *place) *jsontree.Node {
	keepSpelling(n)
	object, own := jsontree.NewObject(), map[string]bool{}
	for i := 0; i < len(n.Content); i += 2 {
		key, member := n.Content[i], &place{parent: at, key: n.Content[i].Value}
		if key.Kind == yaml.AliasNode {
			member.key = key.Alias.Value
		}
		if len(y.open) > 0 || key.Kind == yaml.AliasNode {
			y.aliased += len(member.key) / bytesPerValue
		}
		member.Node = y.value(n.Content[i+1], member)
		if key.ShortTag() == "!!merge" {
			mergeInto(object, member.Node)
			continue
		}
		if own[member.key] && object.Get(member.key).String() != member.String() {
			y.lose(member, "the key stands twice; only the one at line %d is read", key.Line)
		}
		own[member.key] = true
		object.Set(member.key, member.Node)
	}
	return object
}

// keepSpelling marks as text those values of a string's schema that would lose
// their spelling as a number or a boolean, such as +44 and True.
func keepSpelling(schema *yaml.Node) {
	var isString bool
	var values []*yaml.Node
	for member := range slices.Chunk(schema.Content, 2) {
		switch key, value := member[0], member[1]; key.Value {
		case "type":
			isString = value.Value == "string" || value.Kind == yaml.SequenceNode && lists.All(value.Content, isStringOrNull)
		case "enum":
			values = append(values, value.Content...)
		case "const", "default", "example":
			values = append(values, value)
		}
	}
	for _, value := range values {
		if isString && value.Kind == yaml.ScalarNode && value.ShortTag() != "!!null" && !json.Valid([]byte(value.Value)) {
			value.Tag = "!!str"
		}
	}
}

func isStringOrNull(kind *yaml.Node) bool { return kind.Value == "string" || kind.Value == "null" }

// mergeInto adds the members that an object lacks, from another or a list of others.
func mergeInto(object, from *jsontree.Node) {
	for _, other := range append(from.Items(), from) {
		for key, member := range other.Members() {
			if !object.Has(key) {
				object.Set(key, member)
			}
		}
	}
}

// codeLike matches what YAML 1.1 would read in another base, or without its underscores.
var codeLike = regexp.MustCompile(`^[-+]?0[\dbox]|_`)

// yamlScalar keeps as text what JSON has no form for, such as a date.
func yamlScalar(n *yaml.Node) *jsontree.Node {
	switch n.ShortTag() {
	case "!!null":
		return jsontree.NewNull()
	case "!!bool", "!!int", "!!float":
		if exact, err := jsontree.Parse([]byte(n.Value)); err == nil {
			return exact
		}
		var v any // spelt as only YAML does: True, +1, .5
		if !codeLike.MatchString(n.Value) && n.Decode(&v) == nil {
			if text, err := json.Marshal(v); err == nil {
				return jsontree.MustParse(string(text))
			}
		}
	}
	return jsontree.NewString(n.Value)
}

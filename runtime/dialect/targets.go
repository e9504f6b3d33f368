package dialect

import (
	"regexp"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

// A Target is a consumer of tool definitions.
type Target string

// The targets.
const (
	MCP        Target = "mcp"
	Anthropic  Target = "anthropic"   // the Messages API
	OpenAI     Target = "openai"      // the Responses API
	OpenAIChat Target = "openai-chat" // Chat Completions
	Gemini     Target = "gemini"      // generateContent
	Bedrock    Target = "bedrock"     // Converse
)

// Targets lists every target.
var Targets = []Target{MCP, Anthropic, OpenAI, OpenAIChat, Gemini, Bedrock}

// A profile is all that this package knows about a target.
type profile struct {
	toolName     *regexp.Regexp
	propertyName *regexp.Regexp // nil if any will do
	maxTools     int            // zero if there is no limit
	examples     bool           // there is a field for them
	plain        *subset        // nil if schemas go as they are
	strict       *subset        // nil if there is no strict mode for a tool

	encodeTool func(Tool) *jsontree.Node
	encodeList func(tools *jsontree.Node) *jsontree.Node // nil for a bare array
}

var (
	shortName      = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	claudeProperty = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)
)

var profiles = map[Target]profile{
	MCP: {
		toolName:   regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,128}$`),
		encodeTool: func(t Tool) *jsontree.Node { return t.source },
		encodeList: underTools,
	},
	Anthropic: {
		toolName: regexp.MustCompile(`^[a-zA-Z0-9_-]{1,128}$`), propertyName: claudeProperty,
		examples: true, plain: standard, strict: claudeStrict,
		encodeTool: encodeAnthropic,
	},
	OpenAI: {
		toolName: shortName, plain: standard, strict: openAIStrict,
		encodeTool: func(t Tool) *jsontree.Node { return encodeOpenAI(t, function()) },
	},
	OpenAIChat: {
		toolName: shortName, maxTools: 128, plain: standard, strict: openAIStrict,
		encodeTool: func(t Tool) *jsontree.Node {
			return function().Set("function", encodeOpenAI(t, jsontree.NewObject()))
		},
	},
	Gemini: {
		toolName:     regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_.:-]{0,127}$`),
		propertyName: regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_]{0,63}$`),
		maxTools:     512, plain: gemini,
		encodeTool: func(t Tool) *jsontree.Node {
			return t.introduce(jsontree.NewObject()).Set("parametersJsonSchema", t.parameters())
		},
		encodeList: func(tools *jsontree.Node) *jsontree.Node {
			return jsontree.NewArray(jsontree.NewObject().Set("functionDeclarations", tools))
		},
	},
	// Bedrock's rules depend on the model. Claude's are the narrowest known.
	Bedrock: {
		toolName: shortName, propertyName: claudeProperty, plain: standard, strict: claudeStrict,
		encodeTool: encodeBedrock,
		encodeList: underTools,
	},
}

// A subset is the part of JSON Schema that a target takes. All of them have
// type, description, enum, properties, required, additionalProperties, items,
// anyOf, $ref and $defs.
type subset struct {
	keywords     []string          // passed on as they are
	formats      []string          // nil if any will do
	patterns     func(string) bool // nil if any will do
	onlyNonEmpty bool              // minItems is 0 or 1

	loneRefs    bool // $ref takes no keyword beside it
	noBoolEnums bool
	ordering    bool // members get sorted on the way, so propertyOrdering is needed
	floats      bool // numbers pass through float64 on the way

	closed      bool // every value has a type and every object lists its members
	allRequired bool // optional is written as a union with null
	recursion   recursion
	perTool     usage // limits of one schema
	perRequest  usage // limits of all strict schemas together
}

type recursion int

const (
	anywhere recursion = iota
	throughOptional
	never
)

var commonFormats = []string{"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}

var standard = &subset{
	keywords: strings.Fields(`default deprecated examples format pattern minLength maxLength
		minimum maximum exclusiveMinimum exclusiveMaximum multipleOf prefixItems minItems maxItems uniqueItems
		minProperties maxProperties propertyNames allOf not if then else`),
}

var claudeStrict = &subset{
	keywords: strings.Fields(`default format pattern minItems`),
	formats:  append([]string{"uri"}, commonFormats...),
	patterns: plainPattern, onlyNonEmpty: true,
	loneRefs: true, closed: true, recursion: never,
	perRequest: usage{strictTools: 20, optionals: 24, unions: 16},
}

var openAIStrict = &subset{
	keywords: strings.Fields(`format pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems`),
	formats:  commonFormats,
	patterns: plainPattern,
	loneRefs: true, closed: true, allRequired: true,
	perTool: usage{properties: 5000, levels: 10, enumValues: 1000, characters: 120_000, longEnumCharacters: 15_000},
}

var gemini = &subset{
	keywords: strings.Fields(`format minimum maximum prefixItems minItems maxItems`),
	formats:  []string{"date-time", "date", "time"},
	loneRefs: true, noBoolEnums: true, ordering: true, floats: true, recursion: throughOptional,
}

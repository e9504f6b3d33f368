// The shape of a toolset, for editors and `cue vet`.
package toolgen

// The tools, by the names that models call them.
tools: [string]: #ToolgenTool

// Settings for generating and linting.
toolgen?: #ToolgenOptions

#ToolgenTool: {
	// What models call the tool. Default its label.
	name?: string
	// What the model reads. The tool's doc comment serves where this is left out.
	description?: string
	// A name for people, shown by MCP clients.
	title?: string
	// What a call changes. Retries, approval and idempotency follow from it.
	effect!: #ToolgenEffect
	// Whether the tool reaches beyond a closed system, as a web search does.
	open_world?: bool
	// Labels, for choosing the tools that a caller may see.
	tags?: [...#ToolgenWords]
	// What users say when they need this tool. For search; not sent to the model.
	requests?: [...#ToolgenWords]
	// The arguments: a struct, or a union of structs.
	input?: _
	// The result: any type.
	output?: _
	// The failures that a handler may return, by code.
	errors?: [=~"^[A-Z][A-Z0-9_]*$"]: #ToolgenError
	// Sample calls, checked against input and output.
	examples?: [...#ToolgenExample]
	// The limit on each attempt. Default "30s".
	timeout?: #ToolgenDuration
	// Attempts after the first. Default 3 for a read and 2 for an idempotent
	// write. The other effects are never retried.
	retries?: int & >=0 & <=100
	// The limit on this tool's result, in place of the runtime's.
	max_result_bytes?: #ToolgenCount
	// Whether a person must approve the calls of a write. Default true for destructive.
	approval?: bool | #ToolgenApproval
	// Whether a write's whole effect lies in the store's database, and commits with its record.
	atomic?: bool
	// A write that takes longer answers IN_PROGRESS and goes on.
	answer_within?: #ToolgenDuration
	// The input fields that make two calls the same action. Needed for
	// non_idempotent_write and destructive, unless the host supplies the key.
	identity?:    #ToolgenIdentity
	idempotency?: #ToolgenIdempotency
	// Whether the model is offered a dry_run argument.
	dry_run_argument?: bool
	// Objectives, from which Prometheus alert rules are generated.
	slo?: #ToolgenSLO
	// The request that does the tool's work, such as "GET /orders/{id}".
	http?: #ToolgenRequestLine | #ToolgenRequest
}

#ToolgenError: {
	// nominal (the default): correct the call. transient: try again. fatal:
	// fetch a person.
	category?: #ToolgenCategory
	// What the model should do next.
	suggestion?: string
	// A struct that the handler fills in.
	details?: _
}

#ToolgenExample: {
	input?:  _
	output?: _
}

#ToolgenApproval: {
	// A constraint on the input. Calls that meet it need approval; left out, all do.
	when?: _
	// Who may approve. With "other", not the tenant who made the call. Default "anyone".
	by?: #ToolgenApprover
}

#ToolgenIdempotency: {
	// Who supplies the key. Default "model".
	key?: #ToolgenKeySource
	// How long an action that succeeded counts as a possible duplicate. Default "24h".
	repeat_window?: #ToolgenDuration
	// How long settled records are kept. Default "72h".
	retention?: #ToolgenDuration
}

#ToolgenSLO: {
	// The time within which 95% of calls should end.
	p95?: #ToolgenDuration
	// The fraction of calls that may fail.
	error_rate?: #ToolgenRate
}

#ToolgenOptions: {
	// A folder of your own templates, relative to the toolset's.
	templates?: string
	// The consumers that the linter checks the tools against.
	targets?: [...#ToolgenTargetName | #ToolgenTarget]
	lint?: #ToolgenLint
	// The MCP server that does the tools' work.
	upstream?: #ToolgenUpstream
	// What the tools' HTTP requests share.
	http?: #ToolgenAPI
}

#ToolgenUpstream: {
	// The program to start, and its arguments.
	command?: #ToolgenCommand
	// The address of a server that is running, in place of command.
	url?: string
	// The environment variable that holds the credential for url.
	token_env?: string
	// The header that carries it as it is. The default is Authorization, after "Bearer ".
	token_header?: string
}

#ToolgenTargetName: "mcp" | "anthropic" | "openai" | "openai-chat" | "gemini" | "bedrock"

#ToolgenTarget: {
	name!:   #ToolgenTargetName
	strict?: bool
}

#ToolgenLint: {
	// The weight of a rule's findings, by rule id.
	severity?: [string]: #ToolgenSeverity
	ignore?: [...#ToolgenIgnore]
	max_tools?:  #ToolgenCount
	max_tokens?: #ToolgenCount
	max_depth?:  #ToolgenCount
}

#ToolgenIgnore: {
	rule!: string
	// Left out, the rule is ignored for every tool.
	tool?: string
}

#ToolgenAPI: {
	// What each request's path is added to.
	base_url?: string
	// How secrets are sent, by the environment variables that hold them.
	credentials?: [string]: #ToolgenCredential
	// The credentials that a request may use. Default: any one of them.
	auth?: #ToolgenAuth
	// Headers with fixed values.
	headers?: [string]: string
	// Where the API takes an idempotency key, for writes by POST or PATCH.
	idempotency?: #ToolgenAPIKey | false
	// "json" (the default), "form", "multipart" or a media type.
	content_type?: string
	// How a query or a form writes lists and structs. Default "form".
	style?: #ToolgenStyle
}

#ToolgenRequest: {
	// The method and the path. {name} stands for an argument.
	request!: #ToolgenRequestLine
	// How arguments are sent, where that is not the default.
	arguments?: [string]: #ToolgenArgument
	// The argument that is the whole body.
	body?: string
	// The rest override the keys of toolgen: http.
	content_type?: string
	style?:        #ToolgenStyle
	base_url?:     string
	auth?:         #ToolgenAuth
	headers?: [string]: string
	idempotency?: #ToolgenAPIKey | false
}

#ToolgenArgument: {
	in?: #ToolgenPlace
	// Its name on the wire.
	name?:    string
	style?:   #ToolgenStyle | "simple" | "label" | "matrix"
	explode?: bool
	// Whether it holds a file, as text or as a data: URL.
	file?: bool
	// The media type of its part in a multipart body.
	content_type?: string
}

#ToolgenCredential: {
	type!: #ToolgenCredentialType
	// The name of the header, query parameter or cookie.
	name?: string
	// Text that goes before the secret, such as "token ".
	prefix?: string
	// The environment variable, if it is not the credential's own name.
	env?: string
}

// A struct with header: "Idempotency-Key", or with field: and a member of the body.
#ToolgenAPIKey: {
	// The header that takes the key, or else the member of the body.
	header?: string
	field?:  string
	// Set it if the API takes only a UUID.
	format?: "uuid"
	// How long the API remembers a key. Default "1h".
	lifetime?: #ToolgenDuration
}

// A list of credentials, of which the first that is set is used; an inner list names some that go together.
#ToolgenAuth: [...string | [...string]]

#ToolgenStyle: "form" | "spaceDelimited" | "pipeDelimited" | "tabDelimited" | "deepObject" | "json"

#ToolgenEffect:         "read" | "idempotent_write" | "non_idempotent_write" | "destructive"
#ToolgenCategory:       "nominal" | "transient" | "fatal"
#ToolgenApprover:       "anyone" | "other"
#ToolgenKeySource:      "model" | "host"
#ToolgenSeverity:       "off" | "warning" | "error"
#ToolgenPlace:          "path" | "query" | "header" | "cookie" | "body"
#ToolgenCredentialType: "bearer" | "basic" | "header" | "query" | "cookie"
#ToolgenCount:          int & >=1 & <=2147483647

// "all", or a list of input fields such as ["order_id"].
#ToolgenIdentity: [string, ...string] | "all"

// A program and its arguments, such as ["npx", "wiki-server"].
#ToolgenCommand: [string, ...string]

// A method and a path, such as "GET /orders/{id}".
#ToolgenRequestLine: =~"^(GET|HEAD|OPTIONS|TRACE|POST|PUT|PATCH|DELETE) +/[^#[:cntrl:]]*$"

// A word or more, in double quotes.
#ToolgenWords: =~"\\S"

// A fraction of calls between 0 and 1, such as 0.01.
#ToolgenRate: >0 & <1

// A time above zero, such as "500ms", "30s" or "24h".
#ToolgenDuration: =~"^([0-9]*[.]?[0-9]+(ns|us|µs|ms|s|m|h))+$"

//go:build linux

package main

// A shape is one way for an input to grow. Its texts are templates, whose dot is the size.
type shape struct {
	name    string
	usual   int
	cue     string
	openAPI string // YAML, from the paths on
}

// Each toolset has a limit of 500 characters, which was 600, so diff finds that it breaks.
var shapes = []shape{
	{"tools", 100, refundsInCUE, refundsInOpenAPI},
	{"composed tools", 100, composedRefundsInCUE, refundsInOpenAPI},
	{
		"fields", 200,
		oneToolInCUE + `#Thing: { {{range .}}
	// Text number {{.}}.
	text_{{.}}?: strings.MaxRunes(500){{end}}
}`,
		oneOperation + `
      type: object
      properties:{{range .}}
        text_{{.}}: {type: string, maxLength: 500, description: Text number {{.}}.}{{end}}`,
	},
	{
		"enum members", 200,
		oneToolInCUE + `#Thing: code!: {{range .}}"code_{{.}}_500" | {{end}}"other"
#Thing: note?: strings.MaxRunes(500)`,
		oneOperation + `
      type: object
      properties: {code: {type: string, enum: [{{range .}}code_{{.}}, {{end}}other]}}`,
	},
	{
		"union branches", 48,
		oneToolInCUE + `#Thing: event!: {{range .}}{kind!: "kind_{{.}}", text_{{.}}?: strings.MaxRunes(500)} | {{end}}null`,
		oneOperation + `
      type: object
      properties:
        event:
          oneOf:{{range .}}
            - type: object
              required: [kind]
              properties: {kind: {const: kind_{{.}}}, text_{{.}}: {type: string, maxLength: 500}}{{end}}`,
	},
	{
		// Import follows a chain for 250 links, so four stand side by side.
		"links in a chain", 24,
		oneToolInCUE + `{{range $chain := 4}}
#Thing: chain_{{$chain}}?: #Chain{{$chain}}Link0{{range $}}
#Chain{{$chain}}Link{{.}}: {text_{{$chain}}?: strings.MaxRunes(500), next?: #Chain{{$chain}}Link{{next .}}}{{end}}
#Chain{{$chain}}Link{{$}}: {}{{end}}`,
		oneOperation + `
      type: object
      properties:{{range $chain := 4}}
        chain_{{$chain}}: {$ref: "#/components/schemas/Chain{{$chain}}Link0"}{{end}}{{range $chain := 4}}{{range $}}
    Chain{{$chain}}Link{{.}}:
      type: object
      properties:
        text_{{$chain}}: {type: string, maxLength: 500}
        next: {$ref: "#/components/schemas/Chain{{$chain}}Link{{next .}}"}{{end}}
    Chain{{$chain}}Link{{$}}: {type: object}{{end}}`,
	},
}

// Both lead up to a type called Thing, which the tool takes and returns.
const (
	oneToolInCUE = `
// Replace the thing.
tools: set_thing: {effect: "idempotent_write", input: #Thing, output: #Thing}
`
	oneOperation = `
  /thing:
    put:
      operationId: setThing
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Thing"}}}}
      responses: {"200": {description: ok, content: {application/json: {schema: {$ref: "#/components/schemas/Thing"}}}}}
components:
  schemas:
    Thing:`
)

// The same refund-sized operations in CUE and in OpenAPI.
const (
	refundsInCUE = `{{range .}}
// Give money back on a completed order of shop {{.}}.
tools: issue_refund_{{.}}: {
	effect: "non_idempotent_write"
	identity: ["order_id", "amount_cents"]
	input: {
		// The order to refund.
		order_id!: =~"^ord_[a-z0-9]{12}$"
		// How much to give back, in cents.
		amount_cents!: int & >=1
		// Why, in the customer's words.
		reason?: strings.MaxRunes(500)
	}
	output: {
		// The new refund's id.
		refund_id!: string
	}
	// No order has this id.
	errors: ORDER_NOT_FOUND: {}
}
{{end}}`
	refundsInOpenAPI = `{{range .}}
  /refunds/{{.}}:
    post:
      operationId: issueRefund{{.}}
      description: Give money back on a completed order of shop {{.}}.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [order_id, amount_cents, idempotency_key]
              properties:
                order_id: {type: string, pattern: "^ord_[a-z0-9]{12}$", description: The order to refund.}
                amount_cents: {type: integer, minimum: 1, description: "How much to give back, in cents."}
                idempotency_key: {type: string}
                reason: {type: string, maxLength: 500, description: "Why, in the customer's words."}
      responses:
        "200":
          description: ok
          content:
            application/json:
              schema:
                type: object
                required: [refund_id]
                properties: {refund_id: {type: string, description: The new refund's id.}}{{end}}`
)

// composedRefundsInCUE has the same tools, put together from shared parts.
const composedRefundsInCUE = `
#OrderID: =~"^ord_[a-z0-9]{12}$"
#Order: {
	// The order to refund.
	order_id!: #OrderID
}
#Refund: {
	// The new refund's id.
	refund_id?: string
}
_cents: int & >=1
_write: {
	effect: "non_idempotent_write"
	// No order has this id.
	errors: ORDER_NOT_FOUND: {}
}
{{range .}}
// Give money back on a completed order of shop {{.}}.
tools: issue_refund_{{.}}: _write & {
	identity: ["order_id", "amount_cents"]
	input: {
		#Order

		// How much to give back, in cents.
		amount_cents!: _cents
		// Why, in the customer's words.
		reason?: strings.MaxRunes(500)
	}
	output: #Refund & {refund_id!: _}
}
{{end}}`

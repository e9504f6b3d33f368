package dialect_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/toolgen-dev/toolgen/runtime/dialect"
)

func ExampleRender() {
	definition := json.RawMessage(`{"name": "tag_order", "inputSchema": {
		"type": "object",
		"properties": {"tags": {"type": "object", "additionalProperties": {"type": "string"}}},
		"additionalProperties": false}}`)

	list, err := dialect.Render(dialect.OpenAI, []json.RawMessage{definition}, true)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(list.Tools[0].Strict)
	fmt.Println(list.Findings[0])
	// Output:
	// false
	// tag_order.tags: openai's strict mode cannot express a map or an open object, so the tool is sent without it; close the object, or use a list of key and value pairs
}

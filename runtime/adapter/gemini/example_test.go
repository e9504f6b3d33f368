package gemini_test

import (
	"context"
	"fmt"
	"log"

	"google.golang.org/genai"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/adapter/gemini"
)

// What the example takes as given.
var (
	ctx    = context.Background()
	reg    *runtime.Registry
	userID string
)

func Example() {
	tools, err := gemini.New(reg)
	if err != nil {
		log.Fatal(err)
	}
	client, err := genai.NewClient(ctx, nil)
	if err != nil {
		log.Fatal(err)
	}
	agent := tools.Agent(client, &gemini.Params{Model: "gemini-3.8-flash"}, runtime.Call{Tenant: userID})
	out, err := agent.Send(ctx, "Refund my last order.")
	fmt.Println(out.Text, err)
}

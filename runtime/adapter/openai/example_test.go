package openai_test

import (
	"context"
	"fmt"
	"log"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/adapter/openai"
)

// What the examples take as given.
var (
	ctx    = context.Background()
	reg    *runtime.Registry
	userID string
)

func Example() {
	tools, err := openai.New(reg)
	if err != nil {
		log.Fatal(err)
	}
	client := sdk.NewClient()
	params := &responses.ResponseNewParams{Model: sdk.ChatModelGPT5_6Terra}
	agent := tools.Agent(&client, params, runtime.Call{Tenant: userID})
	out, err := agent.Send(ctx, "Refund my last order.")
	fmt.Println(out.Text, err)
}

func ExampleNewChat() {
	tools, err := openai.NewChat(reg)
	if err != nil {
		log.Fatal(err)
	}
	client := sdk.NewClient(option.WithBaseURL("http://127.0.0.1:8080/v1"))
	params := &sdk.ChatCompletionNewParams{Model: "local-model"}
	agent := tools.Agent(&client, params, runtime.Call{Tenant: userID})
	out, err := agent.Send(ctx, "Refund my last order.")
	fmt.Println(out.Text, err)
}

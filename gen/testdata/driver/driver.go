// Package driver plays calls to generated toolsets, for the golden tests.
package driver

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

// Play reads dir/calls, whose lines are `TOOL ARGUMENTS` or `TOOL ARGUMENTS => RESULT`,
// and writes what the handlers got and what the model got to dir/transcript.
// Fake points to a generated Fake, and tools binds it.
func Play(dir string, fake any, tools func() runtime.Toolset) {
	var transcript strings.Builder
	var result string
	for _, field := range reflect.ValueOf(fake).Elem().Fields() {
		field.Set(reflect.MakeFunc(field.Type(), func(args []reflect.Value) []reflect.Value {
			fmt.Fprintf(&transcript, "  handler: %s\n", roundTrip(args[1]))
			out := reflect.New(field.Type().Out(0))
			if result != "" {
				check(json.Unmarshal([]byte(result), out.Interface()))
			}
			return []reflect.Value{out.Elem(), reflect.Zero(field.Type().Out(1))}
		}))
	}
	reg, err := runtime.New(runtime.WithTools(tools()), runtime.WithStore(store.NewMemory()))
	check(err)

	calls, err := os.ReadFile(filepath.Join(dir, "calls"))
	check(err)
	for line := range strings.Lines(string(calls)) {
		var call string
		call, result, _ = strings.Cut(strings.TrimSpace(line), " => ")
		name, arguments, _ := strings.Cut(call, " ")
		fmt.Fprintln(&transcript, call)
		reply := reg.Call(context.Background(), runtime.Call{Name: name, Arguments: []byte(arguments), Tenant: "t", IdempotencyKey: "host"})
		fmt.Fprintf(&transcript, "%s\n", gist(reply))
	}
	check(os.WriteFile(filepath.Join(dir, "transcript"), []byte(transcript.String()), 0o666))
}

// roundTrip returns an input's JSON, after checking that the input is valid and
// comes back the same through encoding/json.
func roundTrip(in reflect.Value) string {
	if v, ok := in.Interface().(interface{ Validate() error }); ok {
		check(v.Validate())
	}
	var data strings.Builder
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	check(encoder.Encode(in.Interface()))
	back := reflect.New(in.Type())
	check(json.Unmarshal([]byte(data.String()), back.Interface()))
	if !reflect.DeepEqual(in.Interface(), back.Elem().Interface()) {
		check(fmt.Errorf("%+v came back from %s as %+v", in, data.String(), back.Elem()))
	}
	return strings.TrimSpace(data.String())
}

// gist leaves out of an error what is the runtime's to word, or random.
func gist(reply runtime.Result) string {
	if !reply.IsError() {
		return "  reply: " + reply.String()
	}
	var e struct {
		Violations []struct{ Path, Message string }
	}
	check(json.Unmarshal(reply.JSON(), &e))
	text := "  error: " + reply.Code()
	for _, v := range e.Violations {
		text += "\n    " + v.Path + ": " + v.Message
	}
	return text
}

// check exits, since the runtime would recover from a handler's panic.
func check(err error) {
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

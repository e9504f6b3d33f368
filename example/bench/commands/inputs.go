//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v3"

	"github.com/toolgen-dev/toolgen/example/bench/calls/orders"
	"github.com/toolgen-dev/toolgen/runtime"
)

// With it the package does not compile, as is usual when stubs is run.
const handlerWithoutMethods = "package tools\n\ntype Service struct{}\n\nvar _ Handler = (*Service)(nil)\n"

func expand(text string, size int) string {
	var out strings.Builder
	functions := template.FuncMap{"next": func(i int) int { return i + 1 }}
	if err := template.Must(template.New("").Funcs(functions).Parse(text)).Execute(&out, size); err != nil {
		panic(err)
	}
	return out.String()
}

// input returns a folder with a shape at one size, in every form that a command
// reads. It is a Go module and a git repository, whose HEAD has the earlier version.
func (w workshop) input(s shape, size int) (string, error) {
	dir := w.path(fmt.Sprint(size, " ", s.name))
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	write := func(name, content string) error {
		path := filepath.Join(dir, name)
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
	}
	run := func(line string) error { return w.command(dir, line).run() }
	cue := "package tools\n\nimport \"strings\"\n" + expand(s.cue, size) + "\n"
	earlier := strings.NewReplacer("(500)", "(600)", "_500\"", "_600\"").Replace(cue)
	document := "openapi: 3.0.3\ninfo: {title: tools, version: '1'}\nservers: [{url: 'https://api.example'}]\npaths:" + expand(s.openAPI, size)
	asJSON, err := toJSON(document)
	return dir, errors.Join(err,
		write("tools/tools.cue", earlier),
		run("git init"),
		run("git add ."),
		run("git -c user.name=bench -c user.email=bench@example.com -c commit.gpgsign=false commit -m Earlier"),
		write("tools/tools.cue", cue),
		write("earlier/tools.cue", earlier),
		write("generated/tools.cue", cue),
		write("generated/service.go", handlerWithoutMethods),
		write("openapi.yaml", document),
		write("openapi.json", asJSON),
		write("imported/team.cue", "package tools\n"),
		os.CopyFS(filepath.Join(dir, "typescript"), os.DirFS("../templates/typescript")),
		os.Link(w.path("starter", "go.mod"), filepath.Join(dir, "go.mod")),
		os.Link(w.path("starter", "go.sum"), filepath.Join(dir, "go.sum")),
		run("toolgen generate generated"),
	)
}

func toJSON(document string) (string, error) {
	var value any
	if err := yaml.Unmarshal([]byte(document), &value); err != nil {
		return "", err
	}
	text, err := json.Marshal(value)
	return string(text), err
}

// auditFile makes so many calls, of which one in ten is refused.
func (w workshop) auditFile(calls int) (name string, err error) {
	var records bytes.Buffer
	reg, err := runtime.New(runtime.WithTools(orders.Tools(orders.Shop{})), runtime.WithAudit(&records))
	for i := 0; err == nil && i < calls; i++ {
		arguments := fmt.Appendf(nil, `{"order_id":"ord_%012d","amount_cents":%d,"idempotency_key":"k%d"}`, i, i%10, i)
		reg.Call(context.Background(), runtime.Call{Name: "quote_refund", Arguments: arguments})
	}
	name = fmt.Sprint("audit", calls, ".jsonl")
	return name, errors.Join(err, os.WriteFile(w.path(name), records.Bytes(), 0o644))
}

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolgen-dev/toolgen/cmd/toolops/internal/gateway"
	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/display"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// outputs holds a person's result to its tool's output, which the store does not know.
type outputs struct {
	dirs  []string
	tools []*model.Tool // of the dirs
}

func addToolsFlag(cmd *cobra.Command) *outputs {
	o := new(outputs)
	cmd.Flags().StringArrayVar(&o.dirs, "tools", nil, "check results against the toolset in this `DIR`, or those in DIR/... (default those that a gateway has served from the store's folder)")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if err := o.load(); err != nil {
			return fmt.Errorf("--tools: %w", err)
		}
		return nil
	}
	return o
}

func (o *outputs) load() error {
	dirs, err := defs.Find(o.dirs...)
	if err != nil {
		return err
	}
	for _, dir := range dirs {
		set, err := defs.Load(dir)
		if err != nil {
			return err
		}
		o.tools = append(o.tools, set.Tools...)
	}
	return nil
}

// check tells the person if it cannot find the tool.
func (o *outputs) check(store, name string, result json.RawMessage, stderr io.Writer) error {
	tools, err := o.find(store, name)
	if err != nil {
		return err
	}
	if len(tools) == 0 {
		fmt.Fprintf(stderr, "toolops: The result of %s is checked only when it is replayed. To have it checked at once, name the tool's folder with --tools.\n", display.Clean(name))
		return nil
	}
	var reasons []string
	for _, tool := range tools {
		reasons = check.Value(cmp.Or(tool.Output, &model.Type{Kind: model.Object}), model.Value(result))
		if len(reasons) == 0 {
			return nil
		}
	}
	return fmt.Errorf("the result does not fit the output of %s: %s", name, strings.Join(reasons, "; "))
}

func (o *outputs) find(store, name string) ([]*model.Tool, error) {
	if len(o.dirs) == 0 {
		return gateway.Data(filepath.Dir(store)).WritingTools(name), nil
	}
	for start := range len(name) { // the name may have a prefix
		if found := lists.Keep(o.tools, func(tool *model.Tool) bool { return tool.Name == name[start:] }); len(found) > 0 {
			return found, nil
		}
	}
	return nil, fmt.Errorf("--tools: there is no tool %s in %s", name, strings.Join(o.dirs, ", "))
}

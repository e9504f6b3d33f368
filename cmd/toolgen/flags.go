package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolgen-dev/toolgen/internal/lists"
)

// A choice is the value of a flag that takes one of a few words.
type choice[T ~string] struct {
	value   *T
	options []string
}

func (c choice[T]) String() string { return string(*c.value) }
func (c choice[T]) Type() string   { return "string" }

func (c choice[T]) Set(value string) error {
	if !slices.Contains(c.options, value) {
		return errors.New("write one of " + strings.Join(c.options, ", "))
	}
	*c.value = T(value)
	return nil
}

// addChoiceFlag adds a flag whose default is what value holds.
func addChoiceFlag[T ~string](cmd *cobra.Command, value *T, name, usage string, options ...T) {
	c := choice[T]{value, lists.Map(options, func(option T) string { return string(option) })}
	cmd.Flags().Var(c, name, usage+": "+strings.Join(c.options, ", "))
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(c.options, cobra.ShellCompDirectiveNoFileComp))
}

// addFormatFlag adds --format, whose default is the first of formats.
func addFormatFlag(cmd *cobra.Command, format *string, formats []string) {
	*format = formats[0]
	addChoiceFlag(cmd, format, "format", "print as `FORMAT`", formats...)
}

func addTemplatesFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "templates", "", "use the templates in `DIR`, in place of those that the CUE names")
	_ = cmd.MarkFlagDirname("templates")
}

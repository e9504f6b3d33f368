package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// A choice is the value of a flag that takes one of a few words.
type choice struct {
	value   string
	options []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "string" }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.options, value) {
		return errors.New("write one of " + strings.Join(c.options, ", "))
	}
	c.value = value
	return nil
}

// addFormatFlag adds --format, whose default is the first of formats.
func addFormatFlag(cmd *cobra.Command, formats ...string) *choice {
	format := &choice{formats[0], formats}
	cmd.Flags().Var(format, "format", "print as `FORMAT`: "+strings.Join(formats, ", "))
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	return format
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolgen-dev/toolgen/defs/importer"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/report"
)

func importCommand() *cobra.Command {
	var (
		options importer.Options
		out     string
		force   bool
	)
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Turn an existing tool list into CUE",
		Long: `Import reads the JSON of an MCP tools/list result, an Anthropic, OpenAI, Gemini
or Bedrock tool list, an array of tools or one tool, and writes ` + importer.FileName + `.
FILE may be - for standard input.

What toolgen cannot express gets a warning, a comment at that place in the CUE
and exit status 1. The rest is still written.`,
		Example: `  toolgen import tools.json --out billing
  toolgen import - --out search --effect read --close < tools.json`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Package = cmp.Or(options.Package, packageFor(out))
			if err := options.Validate(); err != nil {
				return fmt.Errorf("%w (see --package and --effect)", err)
			}
			result, err := importFrom(args[0], cmd.InOrStdin(), options)
			if err != nil {
				return err
			}
			path := filepath.Join(out, importer.FileName)
			if err := saveImport(path, result.CUE, force); err != nil {
				return err
			}
			return printImport(cmd.OutOrStdout(), cmd.ErrOrStderr(), path, result)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&out, "out", ".", "write the toolset to `DIR`")
	flags.StringVar(&options.Package, "package", "", "the package's `NAME` (default: after the folder)")
	flags.StringVar((*string)(&options.Effect), "effect", string(model.Destructive), "the `CLASS` of tools whose annotations do not say")
	flags.BoolVar(&options.Close, "close", false, "refuse unknown members in objects that were left open")
	flags.BoolVar(&force, "force", false, "overwrite an existing "+importer.FileName)
	classes := []string{string(model.Read), string(model.IdempotentWrite), string(model.NonIdempotentWrite), string(model.Destructive)}
	cobra.CheckErr(errors.Join(
		cmd.RegisterFlagCompletionFunc("effect", cobra.FixedCompletions(classes, cobra.ShellCompDirectiveNoFileComp)),
		cmd.MarkFlagDirname("out"),
	))
	return cmd
}

var notInPackageName = regexp.MustCompile(`^[^a-z]+|[^a-z0-9]`)

func packageFor(dir string) string {
	abs, _ := filepath.Abs(dir)
	return cmp.Or(notInPackageName.ReplaceAllString(strings.ToLower(filepath.Base(abs)), ""), "tools")
}

func importFrom(name string, in io.Reader, options importer.Options) (*importer.Result, error) {
	if name == "-" {
		name = "standard input"
	} else {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close() //nolint:errcheck // only read
		in = file
	}
	result, err := importer.Import(in, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %s", name, report.Clean(err.Error()))
	}
	return result, nil
}

func saveImport(path string, content []byte, force bool) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if force {
		return os.WriteFile(path, content, 0o666)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists; choose another --out, or overwrite it with --force", path)
	} else if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

func printImport(stdout, stderr io.Writer, path string, result *importer.Result) error {
	lost := 0
	for _, w := range result.Warnings {
		fmt.Fprintln(stderr, "warning:", report.Clean(w.String()))
		if w.Lost {
			lost++
		}
	}
	fmt.Fprintf(stdout, "Wrote %s to %s.\n", report.Count(len(result.Tools), "tool"), path)

	var assumed []string
	for _, tool := range result.Tools {
		if tool.Assumed {
			assumed = append(assumed, fmt.Sprintf("  %s: %s\n", report.Clean(tool.Name), tool.Effect))
		}
	}
	if assumed != nil {
		fmt.Fprintf(stdout, "Review the effect of %s whose annotations do not settle it:\n%s", report.Count(len(assumed), "tool"), strings.Join(assumed, ""))
	}
	if lost > 0 {
		fmt.Fprintf(stdout, "%s could not be carried over: see the warnings, and the IMPORT comments in the file.\n", report.Count(lost, "place"))
		return errFindings
	}
	return nil
}

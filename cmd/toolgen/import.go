package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolgen-dev/toolgen/defs/importer"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/display"
	"github.com/toolgen-dev/toolgen/internal/folder"
	"github.com/toolgen-dev/toolgen/internal/toolspec"
	"github.com/toolgen-dev/toolgen/internal/wording"
)

func importCommand() *cobra.Command {
	var (
		options importer.Options
		out     string
		force   bool
	)
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Turn an OpenAPI document or a tool list into CUE",
		Long: `Import reads an OpenAPI 3 or Swagger 2.0 document, or a list of tools as MCP,
Anthropic, OpenAI, Gemini or Bedrock have it, and writes ` + importer.FileName + `.
FILE is JSON or YAML, and may be - for standard input.

What toolgen cannot express gets a warning, a comment at that place in the CUE
and exit status 1. The rest is still written.`,
		Example: `  toolgen import openapi.yaml --out billing --only '/v1/refunds*' --only getCharge
  toolgen import - --out search --effect read --close < tools.json`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Package = cmp.Or(options.Package, folder.PackageName(out))
			if err := (importer.Options{Package: options.Package}).Validate(); err != nil {
				return fmt.Errorf("%w (see --package)", err)
			}
			result, err := importFrom(args[0], cmd.InOrStdin(), options)
			if err != nil {
				return err
			}
			before := loadOverridden(out)
			if err := saveImport(cmd.OutOrStdout(), out, result.CUE, force); err != nil {
				return err
			}
			printImport(cmd.OutOrStdout(), cmd.ErrOrStderr(), filepath.Join(out, importer.FileName), result)
			if !fitsOwnFiles(cmd.ErrOrStderr(), out, before) || !result.Complete() {
				return errFindings
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&out, "out", ".", "write the toolset to `DIR`")
	flags.StringVar(&options.Package, "package", "", "the package's `NAME` (default: that of the Go in the folder, or else after the folder)")
	flags.StringSliceVar(&options.Only, "only", nil, "import only what has a name, id, tag or path that matches `GLOB`; may be repeated")
	addChoiceFlag(cmd, &options.Effect, "effect", "the `EFFECT` of tools with no annotations, and of POST and PATCH", toolspec.Effects...)
	flags.StringVar(&options.IdempotencyKey, "idempotency-key", "", "the `NAME` of the header or body member in which the API takes one")
	flags.BoolVar(&options.Close, "close", false, "refuse unknown members in objects that a tool list leaves open")
	flags.BoolVar(&force, "force", false, "overwrite a "+importer.FileName+" that holds someone's work, and keep a copy beside it")
	_ = cmd.MarkFlagDirname("out")
	return cmd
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
		if beside, err := os.OpenRoot(filepath.Dir(name)); err == nil { // a pipe has no folder to read
			defer beside.Close() //nolint:errcheck // only read
			options.Files = beside.FS()
		}
	}
	result, err := importer.Import(in, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %s", name, display.Clean(err.Error()))
	}
	return result, nil
}

func saveImport(stdout io.Writer, dir string, content []byte, force bool) error {
	path := filepath.Join(dir, importer.FileName)
	old, _ := os.ReadFile(path) // one that cannot be read is not replaced
	switch {
	case !folder.Exists(path):
		_, err := folder.Create(dir, map[string][]byte{importer.FileName: content})
		return err
	case importer.Replaceable(old) || force && bytes.Equal(old, content):
		return os.WriteFile(path, content, 0o666)
	case force:
		if err := setAside(stdout, path); err != nil {
			return err
		}
		return os.WriteFile(path, content, 0o666)
	}
	return fmt.Errorf("%s exists; choose another --out, or overwrite it with --force", path)
}

// setAside keeps a file's content under a name that is free, and that CUE does not load.
func setAside(stdout io.Writer, path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	kept := path + ".old"
	for n := 2; folder.Exists(kept); n++ {
		kept = fmt.Sprintf("%s.old%d", path, n)
	}
	if err := os.WriteFile(kept, content, 0o666); err != nil {
		return err
	}
	fmt.Fprintf(stdout, "The file as it was, with any edits, is now %s.\n", display.Clean(kept))
	return nil
}

func printImport(stdout, stderr io.Writer, path string, result *importer.Result) {
	lost := 0
	for _, w := range result.Warnings {
		fmt.Fprintln(stderr, "warning:", display.Clean(w.String()))
		if w.Lost {
			lost++
		}
	}
	fmt.Fprintf(stdout, "Wrote %s to %s.\n", wording.Count(len(result.Tools), "tool"), display.Clean(path))
	printReview(stdout, result.Tools)
	isUnsafe := func(tool importer.Tool) bool { return tool.Request != "" && tool.Effect == model.NonIdempotentWrite }
	if slices.ContainsFunc(result.Tools, isUnsafe) && !slices.ContainsFunc(result.Tools, func(tool importer.Tool) bool { return tool.Key != "" }) {
		fmt.Fprintln(stdout, "The document declares no idempotency key. If the API takes one, name it with --idempotency-key, and a lost reply is settled by asking again.")
	}
	if len(result.Variables) > 0 {
		fmt.Fprintf(stdout, "Credentials come from the environment: %s.\n", strings.Join(result.Variables, ", "))
	}
	if lost > 0 {
		fmt.Fprintf(stdout, "%s could not be carried over: see the warnings, and the IMPORT comments in the file.\n", wording.Count(lost, "place"))
	}
}

func printReview(stdout io.Writer, tools []importer.Tool) {
	var lines []string
	why := "whose annotations do not settle it"
	for _, tool := range tools {
		line := tool.Name + ": " + string(tool.Effect)
		if tool.Request != "" {
			line, why = line+" ("+tool.Request+")", "that took it from the method"
		}
		if tool.Key != "" && tool.Effect.Writes() {
			line += ", with a key in " + tool.Key
		}
		if tool.Assumed {
			lines = append(lines, "  "+display.Clean(line)+"\n")
		}
	}
	if lines != nil {
		fmt.Fprintf(stdout, "Review the effect of %s %s:\n%s", wording.Count(len(lines), "tool"), why, strings.Join(lines, ""))
	}
}

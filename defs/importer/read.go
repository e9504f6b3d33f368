package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

// maxInput is the most bytes that Import reads from one file.
const maxInput = 16 << 20

// likeJSON matches the start of JSON, or of the comment that someone put above it.
var likeJSON = regexp.MustCompile(`^([{[]|/[/*])`)

// read parses a file of JSON or YAML. Its name is empty for the main one.
func read(in io.Reader, name string, r *reporter) (*place, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), maxInput+1))
	text := bytes.TrimSpace(data)
	switch {
	case err != nil:
		return nil, err
	case len(data) > maxInput:
		return nil, fmt.Errorf("the input is over %d MiB; split it", maxInput>>20)
	case len(text) == 0:
		return nil, errors.New("the input is empty")
	}
	if !utf8.Valid(data) {
		line := 1 + slices.IndexFunc(bytes.Split(data, []byte("\n")), func(line []byte) bool { return !utf8.Valid(line) })
		return nil, fmt.Errorf("line %d is not UTF-8; save the file as UTF-8", line)
	}
	root := &place{key: name}
	if !likeJSON.Match(text) {
		return root, parseYAML(data, root, r)
	}
	root.Node, err = jsontree.Parse(data)
	bad, ok := errors.AsType[*jsontree.SyntaxError](err)
	if !ok {
		return root, err
	}
	// OpenAPI takes any YAML, of which JSON with a repeated key or a stray comma is a form.
	if parseYAML(data, root, r) == nil && isOpenAPI(root) {
		return root, nil
	}
	return nil, fmt.Errorf("bad JSON at line %d, column %d: %s", bad.Line, bad.Column, bad.Message)
}

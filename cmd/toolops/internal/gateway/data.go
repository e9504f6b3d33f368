package gateway

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

const (
	ownerFile   = 0o600
	ownerFolder = 0o700
)

// Data is the folder in which one gateway keeps all that it has to remember.
type Data string

// Store returns the path of the embedded store.
func (d Data) Store() string { return filepath.Join(string(d), "toolgen.db") }

// Audit returns the path of the audit file.
func (d Data) Audit() string { return filepath.Join(string(d), "audit.jsonl") }

func (d Data) callers() string { return filepath.Join(string(d), "callers.json") }

func (d Data) tools() string { return filepath.Join(string(d), "tools") }

func (d Data) writers() string { return filepath.Join(string(d), "writers") }

func (d Data) upstream(name string) string { return filepath.Join(string(d), "upstream", name) }

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

// realFolder is the same for every way of naming a folder.
func realFolder(dir string) string {
	if target, err := filepath.EvalSymlinks(absolute(dir)); err == nil {
		return target
	}
	return absolute(dir)
}

// replaceFile is safe beside other gateways that read or write the same file.
func replaceFile(path string, content []byte) error {
	return placeFile(path, content, os.Rename)
}

// placeFile writes a file aside, and has place give it its name.
func placeFile(path string, content []byte, place func(from, to string) error) error {
	if err := os.MkdirAll(filepath.Dir(path), ownerFolder); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name()) //nolint:errcheck // a rename has taken it away
	_, err = file.Write(content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return place(file.Name(), path)
}

// createFile reports whether the file is new. It leaves one that is there.
func createFile(path string, content []byte) (bool, error) {
	err := placeFile(path, content, os.Link)
	if errors.Is(err, os.ErrExist) {
		return false, nil
	}
	return err == nil, err
}

// readText reads a file that a person may have saved with a byte order mark.
func readText(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return content, err
}

// readJSON is readText for JSON. Its error says where a mistake is.
func readJSON(path string) (*jsontree.Node, error) {
	content, err := readText(path)
	if err != nil {
		return nil, err
	}
	tree, err := jsontree.Parse(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return tree, nil
}

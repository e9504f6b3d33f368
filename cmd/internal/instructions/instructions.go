// Package instructions reads what a gateway tells its clients of a toolset as a whole.
package instructions

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// File lies beside the toolset's CUE.
const File = "instructions.md"

// Read returns "" if the folder has none. The text is the same however Windows has saved it.
func Read(dir string) (string, error) {
	content, err := os.ReadFile(filepath.Join(dir, File))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return strings.TrimSpace(strings.ReplaceAll(string(content), "\r\n", "\n")), err
}

package folder_test

import (
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/folder"
)

func TestCreateWritesAllOrNothing(t *testing.T) {
	dir := t.TempDir()
	_, err := folder.Create(dir, map[string][]byte{"b": nil})
	require.NoError(t, err)

	_, err = folder.Create(dir, map[string][]byte{"a": nil, "b": nil})
	assert.ErrorIs(t, err, fs.ErrExist)
	_, err = folder.Create(dir, map[string][]byte{"a": nil, "b/under-a-file": nil})
	assert.Error(t, err)
	assert.NoFileExists(t, filepath.Join(dir, "a"))
}

// Package trial keeps a command that runs for long alive through a bad toolset.
// Nothing can stop CUE's evaluator once it runs away, and it takes its process
// with it. So the toolset is first loaded in a copy of the program.
package trial

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/defs/model"
)

// dirVariable tells the copy which toolset to load.
const dirVariable = "TOOLGEN_TRIAL_DIR"

// The copy ends here, before its main function starts.
func init() {
	if dir := os.Getenv(dirVariable); dir != "" {
		_, err := defs.Load(dir)
		problems, _ := errors.AsType[model.Diagnostics](err)
		_ = json.NewEncoder(os.Stdout).Encode(problems) // if that fails, Check says so
		os.Exit(0)
	}
}

// Check returns the problems in the files of the toolset in dir. If there are
// none, it is safe to load.
func Check(dir string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	var stderr bytes.Buffer
	load := exec.Command(program)
	load.Env, load.Stderr = append(os.Environ(), dirVariable+"="+dir), &stderr
	report, err := load.Output()
	var problems model.Diagnostics
	if json.Unmarshal(report, &problems) != nil {
		cause, _, _ := bytes.Cut(stderr.Bytes(), []byte("\n"))
		return fmt.Errorf("a trial of loading %s ended with %w: %s", dir, err, cause)
	}
	return problems.Err()
}

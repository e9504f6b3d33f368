package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// MemoryCap is the most that a process may take for one call within the limits.
const MemoryCap = 150 << 20

const cappedTest = "TOOLGEN_CAPPED_TEST"

// RanUnderMemoryCap runs the calling test in a process of its own, and fails it if
// that process ever takes more than [MemoryCap] from the system. It returns false
// in that process, where the test goes on.
func RanUnderMemoryCap(t *testing.T) bool {
	t.Helper()
	if Race() {
		t.Skip("the race detector takes memory of its own")
	}
	if os.Getenv(cappedTest) == t.Name() {
		debug.SetMemoryLimit(MemoryCap * 3 / 4) // or a collector that is late on a busy machine would decide
		go func() {
			for range time.Tick(time.Millisecond) {
				exitPastCap()
			}
		}()
		t.Cleanup(func() { t.Logf("it took %d MB", exitPastCap()>>20) })
		return false
	}
	t.Parallel()
	exactly := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run", exactly)
	child.Env = append(os.Environ(), cappedTest+"="+t.Name())
	output, err := child.CombinedOutput()
	require.NoError(t, err, "%s", output)
	took := regexp.MustCompile(`it took \d+ MB`).Find(output)
	require.NotNil(t, took, "the test did not run: %s", output)
	t.Log(string(took))
	return true
}

// exitPastCap returns all that the process has mapped, which never shrinks.
func exitPastCap() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
	metrics.Read(sample)
	mapped := sample[0].Value.Uint64()
	if mapped > MemoryCap {
		fmt.Printf("stopped at %d MB, past the cap of %d MB\n", mapped>>20, MemoryCap>>20)
		os.Exit(1)
	}
	return mapped
}

// Race reports whether the race detector is on, under which a sync.Pool drops
// what it is given.
func Race() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

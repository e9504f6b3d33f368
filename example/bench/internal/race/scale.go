package race

import (
	"fmt"
	"log"
)

// Scale races a job on a usual size against itself on ten times that, so a ratio
// of about 10 or less is linear. prepare returns the job for a size.
func Scale(title string, size int, unit string, prepare func(size int) func() error) error {
	if !Wanted(title) {
		return nil
	}
	sized := func(size int) Contender { return Contender{Name: fmt.Sprint(size, " ", unit), Run: prepare(size)} }
	return Run(title, sized(size), sized(10*size))
}

// Must ends the program at an error, as in preparing a race.
func Must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

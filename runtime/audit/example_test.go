package audit_test

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/toolgen-dev/toolgen/runtime/audit"
)

// A line that holds no record is reported, and the rest are read.
func ExampleReader() {
	trail := audit.NewReader(strings.NewReader(`{"v":1,"kind":"call","time":"2027-01-31T09:00:00Z","tool":"get_item","status":"ok"}
{"v":1,"kind":"call","time":"2027-01-31T09:`))
	for {
		record, err := trail.Read()
		if _, skipped := errors.AsType[*audit.LineError](err); skipped {
			fmt.Println(err)
			continue
		} else if err != nil {
			fmt.Println("at the end:", errors.Is(err, io.EOF))
			return
		}
		fmt.Println(record.Tool, record.Status)
	}
	// Output:
	// get_item ok
	// line 2: the last line is torn
	// at the end: true
}

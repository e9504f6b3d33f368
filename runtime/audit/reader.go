package audit

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/go-faster/jx"
)

// MaxLineBytes is the longest line that a Reader reads.
const MaxLineBytes = 32 << 20

// ErrTorn is the cause of a [LineError] for a last line that stops short, as
// when its writer was killed or is still writing.
var ErrTorn = errors.New("the last line is torn")

var errNoRecord = errors.New(`it is not an audit record: it lacks "v", "kind" or "time"`)

// A LineError says that a line was skipped. Reading can go on.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *LineError) Unwrap() error { return e.Err }

// A Reader reads the JSON Lines of a [Writer], or of a [Logger] whose handler
// writes JSON. It holds one line at a time.
type Reader struct {
	in      *bufio.Reader
	number  int
	line    []byte
	decoder jx.Decoder
	rescued *Record
}

// NewReader returns a Reader of in.
func NewReader(in io.Reader) *Reader {
	return &Reader{in: bufio.NewReaderSize(in, 64<<10)}
}

// Read returns the next record. The error is io.EOF at the end, and a
// [*LineError] for a line that holds no record.
func (r *Reader) Read() (Record, error) {
	if record := r.rescued; record != nil {
		r.rescued = nil
		return *record, nil
	}
	for {
		ended, err := r.readLine()
		if err != nil {
			return Record{}, err
		}
		// Files that were joined may have a byte order mark on any line.
		line := bytes.TrimSpace(bytes.TrimPrefix(r.line, []byte("\uFEFF")))
		if len(line) == 0 {
			continue
		}
		record, err := r.parse(line)
		if err != nil {
			return Record{}, &LineError{r.number, r.diagnose(line, ended, err)}
		}
		return record, nil
	}
}

func (r *Reader) readLine() (ended bool, err error) {
	r.number++
	r.line = r.line[:0]
	size := 0
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = r.in.ReadSlice('\n')
		if size += len(part); size <= MaxLineBytes {
			r.line = append(r.line, part...)
		}
	}
	switch {
	case err != nil && (size == 0 || !errors.Is(err, io.EOF)):
		return false, err
	case size > MaxLineBytes:
		return false, &LineError{r.number, fmt.Errorf("it has %d bytes, and the limit is %d", size, MaxLineBytes)}
	default:
		return err == nil, nil
	}
}

func (r *Reader) diagnose(line []byte, ended bool, err error) error {
	if json.Valid(line) {
		return err
	}
	// A process that starts after a crash appends to the torn line.
	if i := bytes.LastIndex(line, []byte(`{"v":1,"kind":"`)); i > 0 && ended {
		if record, err := r.parse(line[i:]); err == nil {
			r.rescued = &record
			return errors.New("it starts with a torn record; the one after that was read")
		}
	}
	cutShort := errors.Is(json.NewDecoder(bytes.NewReader(line)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF)
	switch {
	case cutShort && !ended:
		return ErrTorn
	case cutShort:
		return errors.New("it ends within a record: the line is torn, or the file is not one record a line")
	default:
		return errors.New("it is not one JSON object")
	}
}

func (r *Reader) parse(line []byte) (Record, error) {
	var record Record
	d := &r.decoder
	d.ResetBytes(line)
	if d.Next() != jx.Object {
		return record, errors.New("it is not a JSON object, as each line must be")
	}
	var member []byte
	err := d.ObjBytes(func(d *jx.Decoder, name []byte) error {
		member = name
		return record.readMember(d, name)
	})
	switch {
	case record.Format > Format:
		return record, fmt.Errorf("its format is %d, and this version reads up to %d", record.Format, Format)
	case err != nil && string(member) == "time":
		return record, errors.New("its time is not in RFC 3339 form, such as 2027-01-31T09:00:00Z")
	case err != nil:
		return record, fmt.Errorf("its member %.40q is not what a record has there", member)
	case d.Skip() != io.EOF: //nolint:errorlint // a wrapped EOF is inside a second value
		return record, errors.New("text follows the record")
	case record.Format < 1 || record.Kind == "" || record.Time.IsZero():
		return record, errNoRecord
	case !slices.Contains([]Kind{KindCall, KindLate, KindDecision, KindTurn}, record.Kind):
		return record, fmt.Errorf("its kind %.40q is not one that this version knows", record.Kind)
	case !slices.Contains([]Status{"", StatusOK, StatusDryRun, StatusError}, record.Status):
		return record, fmt.Errorf("its status %.40q is not one that this version knows", record.Status)
	}
	return record, nil
}

// readMember spares the common members the cost of reflection, and passes over
// those that a later version may add.
func (r *Record) readMember(d *jx.Decoder, name []byte) (err error) {
	if d.Next() == jx.Null && string(name) != "result" {
		return d.Null()
	}
	switch field := r.field(name).(type) {
	case nil:
		err = d.Skip()
	case *string:
		*field, err = d.Str()
	case *bool:
		*field, err = d.Bool()
	case *int:
		*field, err = d.Int()
	case *int64:
		*field, err = d.Int64()
	case *time.Time:
		var text []byte
		if text, err = d.StrBytes(); err == nil {
			err = field.UnmarshalText(text)
		}
	case *json.RawMessage:
		var raw []byte
		raw, err = d.Raw()
		*field = bytes.Clone(bytes.TrimSpace(raw))
	default:
		var raw []byte
		if raw, err = d.Raw(); err == nil {
			err = json.Unmarshal(raw, field)
		}
	}
	return err
}

// field returns a pointer to the field with the given JSON name, or nil.
func (r *Record) field(name []byte) any {
	if at, ok := fields[string(name)]; ok {
		return at(r)
	}
	return nil
}

var fields = map[string]func(*Record) any{
	"v":              func(r *Record) any { return &r.Format },
	"kind":           func(r *Record) any { return (*string)(&r.Kind) },
	"time":           func(r *Record) any { return &r.Time },
	"tool":           func(r *Record) any { return &r.Tool },
	"effect":         func(r *Record) any { return &r.Effect },
	"definition":     func(r *Record) any { return &r.Definition },
	"status":         func(r *Record) any { return (*string)(&r.Status) },
	"error":          func(r *Record) any { return &r.Error },
	"message":        func(r *Record) any { return &r.Message },
	"cause":          func(r *Record) any { return &r.Cause },
	"retryable":      func(r *Record) any { return &r.Retryable },
	"escalate":       func(r *Record) any { return &r.Escalate },
	"replayed":       func(r *Record) any { return &r.Replayed },
	"dry_run":        func(r *Record) any { return &r.DryRun },
	"preview":        func(r *Record) any { return &r.Preview },
	"attempts":       func(r *Record) any { return &r.Attempts },
	"latency_ns":     func(r *Record) any { return (*int64)(&r.Latency) },
	"tenant":         func(r *Record) any { return &r.Tenant },
	"conversation":   func(r *Record) any { return &r.Conversation },
	"call_id":        func(r *Record) any { return &r.CallID },
	"operation_id":   func(r *Record) any { return &r.OperationID },
	"trace_id":       func(r *Record) any { return &r.TraceID },
	"model":          func(r *Record) any { return &r.Model },
	"prompt_version": func(r *Record) any { return &r.PromptVersion },
	"key":            func(r *Record) any { return &r.Key },
	"arguments":      func(r *Record) any { return &r.Arguments },
	"violations":     func(r *Record) any { return &r.Violations },
	"repairs":        func(r *Record) any { return &r.Repairs },
	"result":         func(r *Record) any { return &r.Result },
	"details":        func(r *Record) any { return &r.Details },
	"attachments":    func(r *Record) any { return &r.Attachments },
	"approval":       func(r *Record) any { return &r.Approval },
	"turn":           func(r *Record) any { return &r.Turn },
}

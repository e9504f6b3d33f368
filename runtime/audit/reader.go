package audit

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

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

// readMember is several times quicker than encoding/json. It passes over the
// members that a later version may add.
func (r *Record) readMember(d *jx.Decoder, name []byte) error {
	if d.Next() == jx.Null && string(name) != "result" {
		return d.Null()
	}
	index, known := fieldIndexes[string(name)]
	if !known {
		return d.Skip()
	}
	switch field := reflect.ValueOf(r).Elem().Field(index); field.Kind() {
	case reflect.String:
		text, err := d.Str()
		field.SetString(text)
		return err
	case reflect.Bool:
		flag, err := d.Bool()
		field.SetBool(flag)
		return err
	case reflect.Int, reflect.Int64:
		n, err := d.Int64()
		field.SetInt(n)
		return err
	default:
		raw, err := d.Raw()
		if err != nil {
			return err
		}
		return unmarshal(bytes.TrimSpace(raw), field.Addr().Interface())
	}
}

// unmarshal spares valid JSON a second check.
func unmarshal(valid []byte, target any) error {
	if u, ok := target.(json.Unmarshaler); ok {
		return u.UnmarshalJSON(valid)
	}
	return json.Unmarshal(valid, target)
}

// fieldIndexes has the fields of a Record by their JSON names.
var fieldIndexes = func() map[string]int {
	indexes := map[string]int{}
	for field := range reflect.TypeFor[Record]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		indexes[name] = field.Index[0]
	}
	return indexes
}()

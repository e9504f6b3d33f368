package report

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/toolgen-dev/toolgen/internal/display"
	"github.com/toolgen-dev/toolgen/runtime/audit"
)

const (
	maxWarnings   = 10
	progressEvery = 1 << 15 // lines
)

// A scanner reads logs, and warns of the lines that it has to skip.
type scanner struct {
	*Report
	Reading
	showing bool // the progress is on the terminal
}

func (s *scanner) collect(ctx context.Context, add func(*audit.Record)) error {
	return s.scan(ctx, func(record *audit.Record) error {
		add(record)
		return nil
	})
}

// scan gives visit each record of the files that the filter picks.
func (s *scanner) scan(ctx context.Context, visit func(*audit.Record) error) error {
	if err := s.Filter.check(); err != nil {
		return err
	}
	defer s.hideProgress()
	for _, name := range s.Files {
		if err := s.scanFile(ctx, name, visit); err != nil {
			return err
		}
	}
	if s.Skipped > maxWarnings {
		s.warn(counted(s.Skipped, "line") + " skipped in all")
	}
	switch {
	case s.Read == 0 && s.Skipped > s.Torn:
		return errors.New("no line holds an audit record; a log has one JSON object a line, as runtime.WithAudit writes it")
	case s.Read == 0:
		s.Nothing = "The log is empty."
	case s.Picked == 0:
		s.Nothing = display.Clean(fmt.Sprintf("No record fits the filter (%s), of %s read.", &s.Filter, number(s.Read)))
	}
	return nil
}

func (s *scanner) scanFile(ctx context.Context, name string, visit func(*audit.Record) error) error {
	in, progress := s.Stdin, func() string { return "" }
	if name != "-" || in == nil {
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		in, progress = file, func() string { return shareRead(file) }
	}
	if strings.HasSuffix(name, ".gz") {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		in = unzipped
	}
	reader := audit.NewReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	var record audit.Record
	for lines := 1; ctx.Err() == nil; lines++ {
		if s.Progress && lines%progressEvery == 0 {
			s.showing = true
			fmt.Fprintf(s.Warnings, "\r\x1b[K%s%s", counted(s.Read, "record"), progress())
		}
		var err error
		record, err = reader.Read()
		skipped, isLineError := errors.AsType[*audit.LineError](err)
		switch {
		case isLineError:
			s.skip(name, skipped)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("%s: %w", name, err)
		default:
			if err := s.offer(&record, visit); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (s *scanner) offer(record *audit.Record, visit func(*audit.Record) error) error {
	s.Read++
	if !s.Filter.picks(record) {
		return nil
	}
	s.Picked++
	return visit(record)
}

func (s *scanner) skip(name string, e *audit.LineError) {
	if errors.Is(e, audit.ErrTorn) {
		s.Torn++
	}
	s.Skipped++
	if s.Skipped <= maxWarnings {
		s.warn(fmt.Sprintf("%s:%d: skipped: %v", name, e.Line, e.Err))
	}
}

func (s *scanner) warn(text string) {
	if s.Warnings == nil {
		return
	}
	s.hideProgress()
	fmt.Fprintln(s.Warnings, display.Clean(text))
}

func (s *scanner) hideProgress() {
	if s.showing {
		s.showing = false
		fmt.Fprint(s.Warnings, "\r\x1b[K")
	}
}

func shareRead(file *os.File) string {
	info, statErr := file.Stat()
	at, seekErr := file.Seek(0, io.SeekCurrent)
	if statErr != nil || seekErr != nil || info.Size() == 0 {
		return ""
	}
	return fmt.Sprintf(", %d%% of %s", 100*at/info.Size(), display.Clean(info.Name()))
}

package audit

import (
	"context"
	"log/slog"

	"github.com/go-faster/jx"
)

// A Logger is an observer that logs each record, with the members of its JSON
// form as attributes. Errors that escalate are logged at Warn, all else at Info.
type Logger struct {
	handler slog.Handler
}

// NewLogger returns a Logger to log.
func NewLogger(log *slog.Logger) *Logger {
	return &Logger{handler: log.Handler()}
}

// Observe logs the record. Unlike a slog.Logger, it reports a failure to write.
func (l *Logger) Observe(ctx context.Context, record Record) error {
	level := slog.LevelInfo
	if record.Escalate {
		level = slog.LevelWarn
	}
	if !l.handler.Enabled(ctx, level) {
		return nil
	}
	entry := slog.NewRecord(record.Time, level, "toolgen "+string(record.Kind), 0)
	err := jx.DecodeBytes(record.appendJSON(nil)).Obj(func(d *jx.Decoder, name string) error {
		value, err := logValue(d)
		if name != "time" {
			entry.AddAttrs(slog.Attr{Key: name, Value: value})
		}
		return err
	})
	if err != nil {
		return err
	}
	return l.handler.Handle(ctx, entry)
}

func logValue(d *jx.Decoder) (slog.Value, error) {
	if d.Next() == jx.String {
		s, err := d.Str()
		return slog.StringValue(s), err
	}
	raw, err := d.Raw()
	if n, notInteger := jx.DecodeBytes(raw).Int64(); notInteger == nil {
		return slog.Int64Value(n), err
	}
	if string(raw) == "true" {
		return slog.BoolValue(true), err
	}
	return slog.AnyValue(loggedJSON(raw)), err
}

// loggedJSON is nested by a JSON handler and quoted by a text handler.
type loggedJSON []byte

func (j loggedJSON) MarshalJSON() ([]byte, error) { return j, nil }
func (j loggedJSON) MarshalText() ([]byte, error) { return j, nil }
func (j loggedJSON) String() string               { return string(j) }

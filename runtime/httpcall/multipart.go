package httpcall

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"mime/multipart"
	"net/textproto"
	"slices"
	"strings"
	"unicode"

	"github.com/toolgen-dev/toolgen/internal/httpspec"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

// A part is one value of a multipart body.
type part struct {
	field string
	file
}

func (d *draft) writeMultipart() error {
	var all []part
	for _, m := range d.members {
		parts, err := d.parts(m)
		if err == nil && slices.ContainsFunc(parts, part.hasOddName) {
			err = errors.New("must have no quote, backslash or control character in a key or a file's name")
		}
		if err != nil {
			return &argumentError{m.Name, err}
		}
		all = append(all, parts...)
	}
	var body bytes.Buffer
	w := multipart.NewWriter(&body)
	_ = w.SetBoundary(d.boundary(all)) // it is valid, and a buffer takes every write
	for _, p := range all {
		content, _ := w.CreatePart(p.header())
		_, _ = content.Write(p.data)
	}
	_ = w.Close()
	d.body = body.Bytes()
	d.header.Set("Content-Type", w.FormDataContentType())
	return nil
}

// boundary is not random, so that a resend is the same byte for byte: an API may
// compare the two under one key.
func (d *draft) boundary(parts []part) string {
	const usual = "toolgen-boundary"
	if slices.ContainsFunc(parts, func(p part) bool { return bytes.Contains(p.data, []byte(usual)) }) {
		return fmt.Sprintf("%x", sha256.Sum256(d.arguments.Compact())) // which no value can hold
	}
	return usual
}

func (d *draft) parts(m member) (parts []part, err error) {
	switch {
	case m.value.Kind() == jsontree.Null:
		return nil, nil
	case m.File:
		return fileParts(m)
	case m.isOneJSONPart():
		return []part{{m.WireName, file{contentType: cmp.Or(m.ContentType, httpspec.JSONType), data: m.value.Compact()}}}, nil
	case m.Style != httpspec.DeepObject && slices.ContainsFunc(m.value.Items(), isNested):
		m.ContentType = cmp.Or(m.ContentType, httpspec.JSONType)
	}
	pairs, err := d.pairs(m)
	for _, p := range pairs {
		parts = append(parts, part{p.name, file{contentType: m.ContentType, data: []byte(strings.Join(p.items, ","))}})
	}
	return parts, err
}

// isOneJSONPart is false for a string that is JSON already, which goes as it is.
func (m member) isOneJSONPart() bool {
	return m.Style == httpspec.JSON || m.Style == httpspec.Form && m.value.Kind() == jsontree.Object ||
		httpspec.Encoding(m.ContentType) == httpspec.JSONType && !json.Valid([]byte(m.value.Str()))
}

func fileParts(m member) (parts []part, err error) {
	for _, content := range words(m.value) {
		f, err := readFile(content)
		if err != nil {
			return nil, err
		}
		f.contentType = cmp.Or(f.contentType, m.ContentType, "application/octet-stream")
		f.name = cmp.Or(f.name, strings.TrimSuffix(m.WireName, "[]"))
		parts = append(parts, part{m.WireName, f})
	}
	return parts, nil
}

// hasOddName looks for the characters whose escapes servers disagree on.
func (p part) hasOddName() bool {
	return strings.ContainsFunc(p.field+p.name, func(r rune) bool { return r == '"' || r == '\\' || unicode.IsControl(r) })
}

func (p part) header() textproto.MIMEHeader {
	disposition := `form-data; name="` + p.field + `"`
	if p.name != "" {
		disposition += `; filename="` + p.name + `"`
	}
	header := textproto.MIMEHeader{"Content-Disposition": {disposition}}
	if p.contentType != "" {
		header.Set("Content-Type", p.contentType)
	}
	return header
}

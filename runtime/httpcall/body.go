package httpcall

import (
	"cmp"
	"encoding/base64"
	"errors"
	"mime"
	"net/url"
	"regexp"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/httpspec"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

func (d *draft) writeBody() error {
	whole, encoding := d.arguments.Get(d.Body), httpspec.Encoding(d.ContentType)
	if d.ContentType == "" || d.Body != "" && whole == nil {
		return nil
	}
	d.header.Set("Content-Type", d.ContentType)
	switch {
	case d.Body == "":
	case encoding == httpspec.JSONType:
		d.body = whole.Compact()
		return nil
	case encoding == "":
		return d.writeRaw(whole)
	default:
		d.members = nil
		for name, value := range whole.Members() {
			a := d.declared[d.Body]
			a.WireName = name
			d.members = append(d.members, member{a, value})
		}
	}
	switch encoding {
	case httpspec.FormType:
		return d.writeForm()
	case httpspec.MultipartType:
		return d.writeMultipart()
	}
	object := jsontree.NewObject()
	for _, m := range d.members {
		object.Set(m.WireName, m.value)
	}
	d.body = object.Compact()
	return nil
}

func (d *draft) writeRaw(whole *jsontree.Node) error {
	if !d.declared[d.Body].File {
		d.body = []byte(text(whole))
		return nil
	}
	f, err := readFile(text(whole))
	if err != nil {
		return &argumentError{d.Body, err}
	}
	d.body = f.data
	// A definition has one type for an API that takes several kinds of image, say.
	if family, _, _ := strings.Cut(d.ContentType, "/"); family != "application" && strings.HasPrefix(f.contentType, family+"/") {
		d.header.Set("Content-Type", f.contentType)
	}
	return nil
}

func (d *draft) writeForm() error {
	var all []pair
	for _, m := range d.members {
		pairs, err := d.pairs(m)
		if err != nil {
			return &argumentError{m.Name, err}
		}
		all = append(all, pairs...)
	}
	d.body = []byte(joinPairs(all, "&"))
	return nil
}

// A file is the content of a part or a body. Only data is always there.
type file struct {
	name, contentType string
	data              []byte
}

var dataURL = regexp.MustCompile(`^data: *([\w.+-]+/[\w.+-]+)? *((?:; *[\w-]+=[^;,]*)*)(; *(?i:base64))?,`)

// meantAsBase64 also matches malformed data URLs, which as text would be corrupt files.
var meantAsBase64 = regexp.MustCompile(`(?i)^\s*data:[^\n<]{0,500};\s*base64\s*,`)

// readFile reads a data URL, and takes any other text as the content itself.
func readFile(content string) (f file, err error) {
	match := dataURL.FindStringSubmatch(content)
	inBase64 := match != nil && match[3] != ""
	if !inBase64 && meantAsBase64.MatchString(content) {
		return f, errors.New(`must start as "data:type/subtype;name=file;base64," does, if it is a data URL`)
	} else if match == nil {
		return file{data: []byte(content)}, nil
	}
	parameters := map[string]string{}
	for parameter := range strings.SplitSeq(match[2], ";") {
		if key, value, ok := strings.Cut(parameter, "="); ok {
			parameters[strings.TrimSpace(key)] = unescape(value)
		}
	}
	f.name = cmp.Or(parameters["name"], parameters["filename"])
	if strings.Contains(f.name, "/") || f.name == ".." {
		return f, errors.New("must name its file without a folder")
	}
	delete(parameters, "name")
	delete(parameters, "filename")
	f.contentType, f.data = mime.FormatMediaType(match[1], parameters), []byte(unescape(content[len(match[0]):]))
	if inBase64 {
		if f.data, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(string(f.data), "=\r\n")); err != nil {
			return f, errors.New(`must have base64 after ";base64,"`)
		}
	}
	return f, nil
}

var percentEncoded = regexp.MustCompile(`%[[:xdigit:]]{2}`)

// unescape leaves a stray % as it is, as browsers do in a data URL.
func unescape(s string) string {
	return percentEncoded.ReplaceAllStringFunc(s, func(code string) string {
		character, _ := url.PathUnescape(code)
		return character
	})
}

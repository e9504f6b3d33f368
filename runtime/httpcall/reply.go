package httpcall

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/toolgen-dev/toolgen/internal/echo"
	"github.com/toolgen-dev/toolgen/internal/httpspec"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/runtime"
)

// A reply is a response whose body has been read, as far as it could be.
type reply struct {
	*http.Response
	body    []byte
	readErr error

	unreadable bool // it is text in an unknown charset
}

func (r *reply) succeeded() bool { return r.StatusCode/100 == 2 }

func (r *reply) mediaType() string {
	media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	return media
}

func (r *reply) isJSON() bool { return httpspec.Encoding(r.mediaType()) == httpspec.JSONType }

// content is the body without its byte order mark.
func (r *reply) content() []byte { return bytes.TrimPrefix(r.body, []byte("\uFEFF")) }

func (r *reply) isBrokenJSON() bool {
	content := bytes.TrimSpace(r.content())
	return len(content) > 0 && (r.isJSON() || content[0] == '{') && !json.Valid(content)
}

func (r *reply) isWebPage() bool {
	return r.mediaType() == "text/html" && bytes.Contains(r.body, []byte("</")) && !json.Valid(r.body)
}

var (
	asksForPassword = regexp.MustCompile(`(?i)<input[^>]*\stype=["']?password`)
	isInteractive   = regexp.MustCompile(`(?i)<(form|script)\b`)
)

// isOtherPage tells a word of thanks from the page that a proxy's login, or a site
// at a wrong base URL, gives to any request.
func (r *reply) isOtherPage(wants httpspec.Reply) bool {
	return r.StatusCode == http.StatusOK && r.isWebPage() &&
		(asksForPassword.Match(r.body) || wants == httpspec.JSONReply && isInteractive.Match(r.body))
}

// status has the standard phrase, since the server's own is free text.
func (r *reply) status() string {
	return strings.TrimSpace(strconv.Itoa(r.StatusCode) + " " + http.StatusText(r.StatusCode))
}

// judge returns the JSON of a success, or an error that says what is known of
// the effect. A plain error vouches for nothing.
func (x *exchange) judge(ctx context.Context, r *reply) ([]byte, error) {
	if r.succeeded() {
		return x.result(ctx, r)
	}
	code, words := "HTTP_"+strconv.Itoa(r.StatusCode), "The API answered "+r.status()+"."
	if said := apiMessage(r, x.secrets); said != "" {
		words = "The API answered " + r.status() + ": " + clip(echo.Hide(said, x.fromHost))
	}
	var e *runtime.Refusal
	switch status := r.StatusCode; {
	case status == http.StatusUnauthorized, status == http.StatusForbidden, status == http.StatusProxyAuthRequired:
		e = refusal(runtime.CodePermissionDenied, runtime.CategoryFatal, words)
	case status == http.StatusTooManyRequests:
		return nil, runtime.RetryAfter(refusal(runtime.CodeRateLimited, runtime.CategoryTransient, words), retryAfter(r.Header))
	case isClientFault(status) || status == http.StatusNotModified:
		e = refusal(code, runtime.CategoryNominal, words)
	case x.effect.Writes():
		return nil, errors.New(words)
	case status/100 == 3:
		e = refusal(code, runtime.CategoryFatal, words+" The redirect was not followed.")
	default:
		return nil, runtime.RetryAfter(errors.New(words), retryAfter(r.Header))
	}
	// On a second asking, only the API's word shows that this answers the first too.
	e.Final = r.Header.Get("Idempotent-Replayed") == "true"
	return nil, e
}

// isClientFault leaves out the 4xx by which a proxy reports that it gave up on a
// request, which it may have passed on.
func isClientFault(status int) bool {
	const clientClosedRequest = 499
	return status/100 == 4 && status != http.StatusRequestTimeout && status != clientClosedRequest
}

func refusal(code string, category runtime.Category, message string) *runtime.Refusal {
	return &runtime.Refusal{ErrorInfo: runtime.ErrorInfo{Code: code, Category: category, Message: message}}
}

// longestWait bounds a Retry-After that is a timestamp sent as seconds.
const longestWait = 24 * time.Hour

// retryAfter reads seconds or a date. A date is held against the server's clock.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, longestWait.Seconds()) * float64(time.Second))
	}
	at, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return min(max(at.Sub(now), 0), longestWait)
}

// result returns the JSON that the output is filled from, and nil if the reply
// has none. A file becomes an attachment.
func (x *exchange) result(ctx context.Context, r *reply) ([]byte, error) {
	_, tooLarge := errors.AsType[*http.MaxBytesError](r.readErr)
	switch {
	case r.readErr != nil && x.effect.Writes():
		return nil, nil // the status says that it happened
	case tooLarge:
		e := refusal(runtime.CodeResultTooLarge, runtime.CategoryNominal, fmt.Sprintf("The API's reply has more than %d bytes.", x.options.MaxReplyBytes))
		e.Suggestion = "Ask for less: a narrower filter, a lower limit or fewer fields."
		return nil, e
	case r.readErr != nil:
		return nil, x.failed(r.readErr)
	}
	if x.wants != httpspec.NoReply { // a download stays as it is
		r.decode()
	}
	r.body = x.secrets.hide(r.body, shortestSecretInData)
	if x.effect.Writes() && r.isOtherPage(x.wants) {
		return nil, errors.New("the API answered with a web page that may be for logging in, and says nothing of the write")
	}
	if fault := x.whyNoResult(r); fault != "" {
		return nil, refusal(runtime.CodeToolFailed, runtime.CategoryFatal, fault)
	}
	return x.output(ctx, r), nil
}

// whyNoResult returns what is wrong with a reply that claims success, or "".
func (x *exchange) whyNoResult(r *reply) string {
	switch {
	case x.effect.Writes(): // an error would say that nothing was done
	case x.wants == httpspec.JSONReply && r.isWebPage():
		return "The API answered with a web page in place of JSON. It may be a login page."
	case r.unreadable:
		return unreadableCharset
	case x.wants == httpspec.JSONReply && r.isBrokenJSON():
		return "The API answered with broken JSON."
	}
	return ""
}

func (x *exchange) output(ctx context.Context, r *reply) []byte {
	content := r.content()
	isFile := !r.isJSON() && !isText(string(content))
	if x.wants == httpspec.NoReply {
		isFile = len(r.body) > 0 && r.isDownload(x.effect)
	}
	if isFile {
		r.attach(ctx)
	}
	switch {
	case x.wants == httpspec.JSONReply && r.StatusCode == http.StatusNoContent && !x.effect.Writes():
		return []byte("null") // which fills a list or a struct as an empty one
	case isFile || x.wants == httpspec.NoReply, x.wants == httpspec.JSONReply && len(bytes.TrimSpace(content)) == 0:
		return []byte("{}")
	case r.unreadable: // of a write, which has happened; decoding would garble it in silence
		return jsontree.NewString(unreadableCharset).Compact()
	case x.wants == httpspec.TextReply && r.isJSON() && isJSONString(content),
		x.wants == httpspec.JSONReply && (r.isJSON() || json.Valid(content)): // APIs label their JSON in all sorts of ways
		return content
	}
	return jsontree.NewString(strings.ToValidUTF8(string(content), "\uFFFD")).Compact()
}

func isJSONString(content []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(content), []byte(`"`)) && json.Valid(content)
}

// isDownload tells a file from the "OK" or the record that answers a write.
func (r *reply) isDownload(effect runtime.Effect) bool {
	disposition, _, _ := mime.ParseMediaType(r.Header.Get("Content-Disposition"))
	return disposition == "attachment" || !r.isJSON() && (!effect.Writes() || !isText(string(r.body)))
}

func (r *reply) attach(ctx context.Context) {
	_, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Disposition"))
	runtime.Attach(ctx, runtime.Attachment{
		Name:     path.Base(cmp.Or(parameters["filename"], r.Request.URL.Path)),
		MIMEType: cmp.Or(r.mediaType(), "application/octet-stream"),
		Data:     r.body,
	})
}

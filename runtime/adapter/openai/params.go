package openai

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/runtime/adapter/internal/bridge"
)

func optional(text string) param.Opt[string] {
	if text == "" {
		return param.Opt[string]{}
	}
	return sdk.String(text)
}

// verbatim returns a param that is sent as the given JSON.
func verbatim[T param.ParamStruct, P param.InferPtr[T]](value json.RawMessage) T {
	return param.Override[T, P](value)
}

// forces reports whether a tool choice of either API makes the model call a tool.
func forces(choice any) bool {
	tree := bridge.Tree(choice)
	return tree.Kind() == jsontree.Object || tree.Str() == "required"
}

var ownModel = regexp.MustCompile(`^(ft:)?(gpt-|o)\d`)

// cacheKey sends requests with the same tools to the same prompt cache, unless
// the user has set a key or null. Some compatible servers refuse the member.
func cacheKey(key param.Opt[string], model string, catalog bridge.Catalog) param.Opt[string] {
	if param.IsOmitted(key) && ownModel.MatchString(model) {
		return sdk.String(catalog.Digest)
	}
	return key
}

// failure returns the status and the whole body of the API's error, since
// compatible servers do not all put their message where the SDK looks.
func failure(err error) (status int, text string) {
	refusal, ok := errors.AsType[*sdk.Error](err)
	if !ok {
		return 0, ""
	}
	_, body, _ := strings.Cut(string(refusal.DumpResponse(true)), "\r\n\r\n")
	return refusal.StatusCode, body
}

// wrapErrors makes an object of an error that a compatible server gives as a
// string. The SDK would fail to decode that, and lose the status and the text.
var wrapErrors = option.WithMiddleware(func(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	response, err := next(request)
	if err != nil || response.StatusCode < http.StatusBadRequest {
		return response, err
	}
	body, err := io.ReadAll(response.Body)
	_ = response.Body.Close()
	if err != nil {
		return nil, err
	}
	if tree := jsontree.ParseLenient(body); tree.Get("error").Str() != "" {
		body = tree.Set("error", jsontree.NewObject().Set("message", tree.Get("error"))).Compact()
	}
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return response, nil
})

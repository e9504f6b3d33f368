package importer

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/casing"
	"github.com/toolgen-dev/toolgen/internal/httpspec"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// methodEffects holds what HTTP promises of each method, and no more.
var methodEffects = map[string]model.Effect{
	"GET": model.Read, "HEAD": model.Read, "OPTIONS": model.Read, "TRACE": model.Read, "PUT": model.IdempotentWrite,
	"POST": model.NonIdempotentWrite, "PATCH": model.NonIdempotentWrite, "DELETE": model.Destructive,
}

// An api is what the operations of a document share.
type api struct {
	*document
	options     Options
	credentials []*credential // those that some operation uses
	baseURL     string        // the commonest, as is auth
	auth        httpspec.Auth
	secured     bool // the document says where its security schemes apply
	records     map[string]*record
}

// An operation is one method on one path, in one form for Swagger and OpenAPI.
type operation struct {
	*api
	*reporter
	httpspec.Request        // but for its arguments
	at, item         *place // the operation, and the path's entry that holds it
	name             string
	renamedFrom      string            // the name that it could not have
	templates        map[string]string // that the values in the path must fit, such as shelves/*
	serverUnknown    bool              // the document names one, but not so that it can be reached
	parameters       []*parameter
	body             *body

	// Why the loader did not take the body's schema, or the operation at all.
	bodyRefused, refused string
}

// readOpenAPI lists the chosen operations of a document.
func readOpenAPI(root *place, options Options, r *reporter) (*catalog, error) {
	a := &api{document: &document{r, root, options.Files, map[string]file{}}, options: options, records: map[string]*record{}}
	if err := a.checkVersion(); err != nil {
		return nil, err
	}
	all := a.operations()
	a.secured = root.Has("security") || slices.ContainsFunc(all, func(o *operation) bool { return o.at.Has("security") })
	chosen, err := choose(all, options.Only, (*operation).labels)
	if err != nil {
		return nil, err
	}
	c := &catalog{options: options, defaults: true}
	var read []*operation
	for _, o := range chosen {
		if err := o.read(); err != nil {
			r.warnings = append(r.warnings, Warning{o.name, o.at.pointer(), "skipped: " + err.Error(), true})
			continue
		}
		read, c.entries = append(read, o), append(c.entries, o)
	}
	a.baseURL = commonest(read, func(o *operation) string { return o.BaseURL })
	a.auth = commonest(read, func(o *operation) httpspec.Auth { return o.Auth })
	c.settings = a.settings()
	c.variables = lists.Map(a.credentials, func(each *credential) string { return each.variable })
	return c, nil
}

func (a *api) checkVersion() error {
	at := a.root.first("openapi", "swagger")
	switch major, _, _ := strings.Cut(textOf(at), "."); {
	case !at.given():
		a.warn(at, "no version is given; read as OpenAPI 3")
	case at.key+major != "openapi3" && at.key+major != "swagger2":
		return fmt.Errorf("this is %s %s; import reads OpenAPI 3 and Swagger 2.0", at.key, brief(textOf(at)))
	}
	return nil
}

// operations finds and names them all, so that no name depends on the choice.
func (a *api) operations() []*operation {
	paths, err := a.resolve(a.root.child("paths"))
	if err != nil {
		a.lose(paths, "skipped: %s", err)
	}
	var all []*operation
	taken := names{}
	for _, entry := range paths.children() {
		item, err := a.resolve(entry)
		if err != nil {
			a.lose(entry, "skipped: %s", err)
		}
		for _, at := range item.children() {
			method := strings.ToUpper(at.key)
			if strings.HasPrefix(entry.key, "x-") || methodEffects[method] == "" && method != "QUERY" && method != "ADDITIONALOPERATIONS" {
				continue
			}
			o := &operation{api: a, at: at, item: item, Request: httpspec.Request{Method: method, Path: entry.key}}
			if target, err := a.resolve(at); err == nil {
				o.at = target
			}
			o.name = o.claimName(taken)
			all = append(all, o)
		}
	}
	return all
}

// maxName is the longest name of a tool that every provider takes.
const maxName = 64

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// snake is snake_case in ASCII alone.
func snake(text string) string {
	return strings.Trim(notInName.ReplaceAllString(casing.Snake(text), "_"), "_")
}

func (o *operation) claimName(taken names) string {
	byRequest := snake(strings.ToLower(o.Method) + " " + strings.ReplaceAll(o.Path, "{", " by "))
	wanted := cmp.Or(snake(textOf(o.at.child("operationId"))), byRequest)
	name := taken.claim(shortName(wanted), shortName(byRequest))
	o.reporter = &reporter{tool: name, seen: o.api.seen}
	if name != wanted {
		o.renamedFrom = wanted
	}
	return name
}

// shortName ends a long name with a hash of the whole, which keeps it apart.
func shortName(name string) string {
	const hashBytes = 3
	if len(name) <= maxName {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	suffix := fmt.Sprintf("_%x", sum[:hashBytes])
	return strings.TrimRight(name[:maxName-len(suffix)], "_") + suffix
}

// labels returns what the operation can be chosen by.
func (o *operation) labels() []string {
	return append([]string{o.name, textOf(o.at.child("operationId")), o.Path, o.Method + " " + o.Path}, o.tags()...)
}

func (o *operation) tags() []string {
	tags := lists.Map(o.at.child("tags").children(), func(tag *place) string { return tidy(textOf(tag)) })
	return lists.Without(lists.Distinct(tags), []string{""})
}

// read fills in the request, or says why there can be none.
func (o *operation) read() error {
	if _, err := o.resolve(o.at); err != nil {
		return err
	}
	switch {
	case methodEffects[o.Method] == "":
		return errors.New("toolgen sends only the methods of OpenAPI 3.1")
	case o.at.Kind() != jsontree.Object:
		return errors.New("an operation is an object")
	case o.renamedFrom != "":
		o.warn(o.at, "the name %s is taken, or longer than the %d characters that providers take", brief(o.renamedFrom), maxName)
	}
	o.readPath()
	o.Headers = map[string]string{}
	o.BaseURL = o.server()
	o.readSecurity()
	if err := o.readParameters(); err != nil {
		return err
	}
	return o.readBody()
}

// inherited returns a list that the operation, its path or the document has.
func (o *operation) inherited(key string) *place {
	for _, owner := range []*place{o.at, o.item} {
		if list := owner.child(key); list.Len() > 0 {
			return list
		}
	}
	return o.root.child(key)
}

// commonest returns the value that most operations have, or the first of those.
func commonest[T any](operations []*operation, of func(*operation) T) (best T) {
	counts, most := map[string]int{}, 0
	for _, o := range operations {
		key := fmt.Sprint(of(o))
		counts[key]++
		if counts[key] > most {
			best, most = of(o), counts[key]
		}
	}
	return best
}

var paragraphTags = strings.NewReplacer("<p>", "", "</p>", "")

func (o *operation) description() string {
	summary := tidy(cmp.Or(o.at.Get("summary").Str(), o.item.Get("summary").Str()))
	text := tidy(paragraphTags.Replace(o.at.Get("description").Str()))
	if strings.HasPrefix(letters(text), letters(summary)) {
		summary = ""
	}
	return cmp.Or(paragraphs(summary, text), o.Method+" "+o.Path)
}

func (o *operation) effect() model.Effect {
	for name, method := range o.Headers {
		if methodOverride.MatchString(letters(name)) && methodEffects[strings.ToUpper(method)] != model.Read {
			return model.Destructive
		}
	}
	if effect := methodEffects[o.Method]; effect != model.NonIdempotentWrite {
		return effect
	}
	return cmp.Or(o.options.Effect, model.NonIdempotentWrite)
}

func (o *operation) convert(d *draft) ([]Tool, []Warning) {
	if o.refused != "" {
		return nil, []Warning{{o.name, o.at.pointer(), "skipped: toolgen refuses it: " + o.refused, true}}
	}
	c := &requestBuilder{operation: o, graph: d.graph, reporter: &reporter{tool: o.name, seen: d.findings}, Request: o.Request}
	tool := &model.Tool{Name: o.name, Doc: o.description(), Effect: o.effect(), Tags: o.tags(), Input: c.input(), Output: c.output()}
	if !tool.Effect.Repeatable() {
		tool.Identity = identity(tool.Input, o.options)
	}
	if o.at.Get("deprecated").IsTrue() {
		tool.Deprecated = unexplained
	}
	d.Tools = append(d.Tools, tool)
	d.remarks[tool], d.requests[tool] = c.lost, c.settings()
	summary := Tool{Name: o.name, Effect: tool.Effect, Assumed: true, Request: o.Method + " " + o.Path, Key: c.Idempotency.WireName}
	return []Tool{summary}, slices.Concat(o.warnings, c.warnings)
}

func (o *operation) giveWay(try func() error) {
	if err := try(); err != nil {
		o.bodyRefused = reason(err)
	}
	if err := try(); err != nil {
		o.refused = reason(err)
	}
}

// textOf also takes a number, as YAML makes of an unquoted version or name.
func textOf(at *place) string {
	if at.Kind() == jsontree.Number || at.Kind() == jsontree.Bool {
		return at.String()
	}
	return at.Str()
}

package importer

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

// A place is a JSON value, perhaps an absent one, and the way to it.
type place struct {
	*jsontree.Node
	parent *place
	key    string
}

func (p *place) child(key string) *place { return &place{p.Get(key), p, key} }

// with returns the same place holding another value, for a keyword that is read
// as if it had been written differently.
func (p *place) with(value *jsontree.Node) *place { return &place{value, p.parent, p.key} }

// given reports whether there is a value. SDKs write null for what is unset.
func (p *place) given() bool { return p.Node != nil && p.Kind() != jsontree.Null }

// first returns the first of the members that is given.
func (p *place) first(keys ...string) *place {
	for _, key := range keys {
		if c := p.child(key); c.given() {
			return c
		}
	}
	return &place{nil, p, keys[0]}
}

// children returns the members of an object or the items of an array.
func (p *place) children() []*place {
	children := slices.Grow([]*place(nil), p.Len())
	for key, value := range p.Members() {
		children = append(children, &place{value, p, key})
	}
	for i, item := range p.Items() {
		children = append(children, &place{item, p, strconv.Itoa(i)})
	}
	return children
}

var (
	escapeToken   = strings.NewReplacer("~", "~0", "/", "~1")
	unescapeToken = strings.NewReplacer("~1", "/", "~0", "~")
)

// root returns the top of the file, whose key is the file's name.
func (p *place) root() *place {
	for p.parent != nil {
		p = p.parent
	}
	return p
}

// pointer returns the JSON Pointer of the place, after the name of its file
// unless that is the main one.
func (p *place) pointer() string {
	var tokens []string
	for ; p.parent != nil; p = p.parent {
		tokens = append(tokens, "/"+escapeToken.Replace(p.key))
	}
	if p.key != "" {
		tokens = append(tokens, p.key+"#")
	}
	slices.Reverse(tokens)
	return strings.Join(tokens, "")
}

// follow returns the place that a JSON Pointer in a URI fragment leads to, or nil.
func (p *place) follow(fragment string) *place {
	if decoded, err := url.PathUnescape(fragment); err == nil {
		fragment = decoded
	}
	for _, token := range strings.Split(fragment, "/")[1:] {
		next := p.child(unescapeToken.Replace(token))
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(p.Items()) {
			next.Node = p.Items()[i]
		}
		if next.Node == nil {
			return nil
		}
		p = next
	}
	return p
}

package diff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/display"
	"github.com/toolgen-dev/toolgen/internal/httpspec"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// requestSettings compares a tool's `http`. Agents do not see it, so a change
// breaks only if calls go elsewhere, need another secret or lose their key.
func (d *differ) requestSettings(old, tool *model.Tool) []setting {
	before, after := d.before, d.after
	change := func(breaks bool, what, before, after string) setting {
		return setting{"http", "request-changed", breaks, what, cmp.Or(before, "none"), cmp.Or(after, "none")}
	}
	// moved is a change by which a name comes to mean what another did.
	moved := func(hasMoved bool, s setting) setting {
		if hasMoved {
			s.kind, s.breaks = "request-moved", true
		}
		return s
	}
	if old.HTTP == nil || tool.HTTP == nil {
		return []setting{change(old.HTTP != nil, "the request", requestLine(old.HTTP), requestLine(tool.HTTP))}
	}
	was, is := old.HTTP, tool.HTTP
	authBefore, authAfter := credentials(before.HTTP, was), credentials(after.HTTP, is)
	sameKey := was.Idempotency
	sameKey.Lifetime = is.Idempotency.Lifetime
	keyBreaks := was.Idempotency.In != "" && is.Idempotency != sameKey
	hasMoved := d.requestsTaken[requestLine(was)] || d.requestsLeft[requestLine(is)] || swapsArguments(was, is)
	goesElsewhere := was.Method != is.Method || tool.Effect.Writes() && route(was) != route(is)
	all := []setting{
		moved(hasMoved, change(goesElsewhere, "the request", requestLine(was), requestLine(is))),
		change(true, "the base URL", cmp.Or(was.BaseURL, before.HTTP.BaseURL), cmp.Or(is.BaseURL, after.HTTP.BaseURL)),
		change(len(lists.Without(authBefore, authAfter)) > 0 && !slices.Contains(authAfter, "none"),
			"the credentials", strings.Join(authBefore, " or "), strings.Join(authAfter, " or ")),
		change(keyBreaks, "the API's idempotency key", apiKey(was.Idempotency), apiKey(is.Idempotency)),
		change(false, "the fixed headers", headers(before.HTTP, was), headers(after.HTTP, is)),
		change(false, "the body's type", was.ContentType, is.ContentType),
	}
	sent := lists.ByKey(was.Arguments, func(a httpspec.Argument) string { return a.Name })
	newlyPlaced := lists.Drop(is.Arguments, func(a httpspec.Argument) bool { return slot(sent[a.Name]) == slot(a) })
	slotsTaken := lists.Set(lists.Map(newlyPlaced, slot))
	for _, a := range is.Arguments {
		if then, ok := sent[a.Name]; ok {
			lostSlot := slot(then) != slot(a) && slotsTaken[slot(then)]
			all = append(all, moved(lostSlot, change(false, "how "+a.Name+" is sent", wireForm(was, then), wireForm(is, a))))
		}
	}
	return all
}

// slot is where a request carries an argument. In a path the name tells nothing.
func slot(a httpspec.Argument) string {
	if a.In == httpspec.Path {
		return string(a.In)
	}
	return string(a.In) + " " + cmp.Or(a.WireName, a.Name)
}

// route is a request's path without the names of its arguments.
func route(r *model.Request) string {
	pieces, query := httpspec.SplitPath(r.Path)
	return strings.Join(lists.Map(pieces, func(p httpspec.Piece) string { return cmp.Or(p.Text, "{}") }), "") + "?" + query
}

// swapsArguments reports whether a place in an unchanged route now holds an
// argument that stood in another.
func swapsArguments(was, is *model.Request) bool {
	before, _ := httpspec.SplitPath(was.Path)
	after, _ := httpspec.SplitPath(is.Path)
	return route(was) == route(is) && !slices.EqualFunc(before, after, func(a, b httpspec.Piece) bool {
		return a.Argument == b.Argument || !slices.ContainsFunc(before, func(other httpspec.Piece) bool { return other.Argument == b.Argument })
	})
}

// requestsOnlyIn returns the requests that a tool makes in one version and not in the other.
func requestsOnlyIn(set, other *model.Toolset) map[string]bool {
	lines, others := map[string]bool{}, byName(other)
	for _, tool := range set.HTTPTools() {
		if same := others[tool.Name]; same == nil || requestLine(same.HTTP) != requestLine(tool.HTTP) {
			lines[requestLine(tool.HTTP)] = true
		}
	}
	return lines
}

func requestLine(r *model.Request) string {
	if r == nil {
		return ""
	}
	return r.Method + " " + r.Path
}

// credentials words each set of them that is enough for a request.
func credentials(api model.API, r *model.Request) []string {
	auth := r.Auth
	if auth == nil {
		auth = api.Auth
	}
	var alternatives []string
	for _, together := range auth {
		var words []string
		for _, c := range api.Credentials {
			if slices.Contains(together, c.Name) {
				words = append(words, fmt.Sprintf("$%s (%s)", cmp.Or(c.Env, c.Name), strings.TrimSpace(fmt.Sprint(c.In, " ", c.WireName, " ", c.Prefix))))
			}
		}
		alternatives = append(alternatives, cmp.Or(strings.Join(slices.Sorted(slices.Values(words)), " with "), "none"))
	}
	if alternatives == nil {
		return []string{"none"}
	}
	return alternatives
}

func apiKey(key httpspec.Idempotency) string {
	if key.In == "" {
		return ""
	}
	form := ""
	if key.UUID {
		form = " as a UUID"
	}
	return fmt.Sprintf("%s in the %s%s, for %s", key.WireName, key.In, form, display.Duration(key.Lifetime))
}

func headers(api model.API, r *model.Request) string {
	all := map[string]string{}
	maps.Copy(all, api.Headers)
	maps.Copy(all, r.Headers)
	var lines []string
	for name, value := range all {
		lines = append(lines, name+": "+value)
	}
	return sorted(lines)
}

func wireForm(r *model.Request, a httpspec.Argument) string {
	if a.Name == r.Body {
		return "the whole body"
	}
	a = r.WithDefaults(a)
	words := []string{a.WireName + " in the " + string(a.In)}
	if a.In != httpspec.Body || httpspec.Encoding(r.ContentType) != httpspec.JSONType {
		words = append(words, "style "+string(a.Style), "explode "+onOff(*a.Explode))
	}
	if a.File {
		words = append(words, "a file")
	}
	if a.ContentType != "" {
		words = append(words, a.ContentType)
	}
	return "(" + strings.Join(words, ", ") + ")"
}

// upstream compares the MCP servers that do the two versions' work.
func (d *differ) upstream() {
	was, is := d.before.Options.Upstream, d.after.Options.Upstream
	if address(was) == address(is) || len(d.before.Tools) == 0 || len(d.after.Tools) == 0 {
		return
	}
	pos := d.after.Pos
	if is != nil {
		pos = is.Pos
	}
	d.tool = ""
	d.add(pos, impactOf(was != nil), "upstream-changed", "the upstream changed from %s to %s", address(was), address(is))
}

func address(u *model.Upstream) string {
	if u == nil {
		return "none"
	}
	text := cmp.Or(u.URL, fmt.Sprintf("%q", u.Command))
	if u.TokenEnv != "" {
		text += " with $" + u.TokenEnv
	}
	if u.TokenHeader != "" {
		text += " in " + u.TokenHeader
	}
	return text
}

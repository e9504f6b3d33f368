package defs

import (
	"regexp"
	"slices"
	"strings"

	"cuelang.org/go/cue/token"
)

// Comments are read from the text, since the rule is about lines: a comment
// belongs to the first thing that is named on the line below it.
var (
	// fieldLead is what may come before a field on its line: keys that group
	// fields, and the head of a comprehension.
	fieldLead  = regexp.MustCompile(`^\s*((if|for)\s[^{]*\{\s*)?((tools|input|output|errors|details)\s*:\s*\{?\s*)*$`)
	groupLead  = regexp.MustCompile(`^\s*(tools|input|output|errors|details)\s*:\s*[^\s{]+\s*:`)
	itemLead   = regexp.MustCompile(`^\s*(\.\.\.)?\s*$`)
	branchLead = regexp.MustCompile(`^\s*\*?\s*$`)
	// lineEnd is what may follow a constant that has its line to itself.
	lineEnd = regexp.MustCompile(`^\s*[|,)\]]*\s*(@.*|//.*)?\s*$`)
)

// commentAbove returns the comment on the lines right above a position, and the
// text of the position's own line before and after it.
func (l *loader) commentAbove(at token.Pos) (comment, lead, rest string) {
	text := l.sources[at.File()].text
	offset := at.Offset()
	if offset > len(text) {
		return "", "", ""
	}
	// Nothing that a comment belongs to stands far into a line.
	near := max(0, offset-256)
	start := near + strings.LastIndexByte(text[near:offset], '\n') + 1
	if start == near {
		return "", "", ""
	}
	var lines []string
	for above := text[:start]; above != ""; {
		from := strings.LastIndexByte(above[:len(above)-1], '\n') + 1
		line, ok := strings.CutPrefix(strings.TrimSpace(above[from:]), "//")
		if !ok {
			break
		}
		lines, above = append(lines, strings.TrimPrefix(line, " ")), above[:from]
	}
	slices.Reverse(lines)
	rest, _, _ = strings.Cut(text[offset:min(len(text), offset+256)], "\n")
	return strings.Trim(strings.Join(lines, "\n"), "\n"), text[start:offset], rest
}

func (l *loader) commentAt(at token.Pos, allowed *regexp.Regexp) string {
	if comment, lead, _ := l.commentAbove(at); comment != "" && allowed.MatchString(lead) {
		return comment
	}
	return ""
}

// ownDoc returns the comment on n's nearest declaration that has one.
func (l *loader) ownDoc(n *node) string {
	doc, nearest := "", 0
	for _, t := range n.terms {
		if t.field == nil || t.incidental || doc != "" && t.distance() >= nearest {
			continue
		}
		comment, lead, _ := l.commentAbove(t.field.Pos())
		if comment == "" || strings.TrimSpace(lead) != "" && !fieldLead.MatchString(lead) {
			continue
		}
		// An argument may be called input or details, and then keeps its comment.
		if !strings.Contains(lead, ":") || !n.owner().isArgument() {
			doc, nearest = comment, t.distance()
		}
	}
	return doc
}

// groupDoc returns the comment on input or output, unless a field on the same
// line takes it.
func (l *loader) groupDoc(n *node) string {
	for _, t := range n.terms {
		if t.field == nil || t.incidental || presenceOf(t.field) == optional {
			continue
		}
		comment, lead, rest := l.commentAbove(t.field.Pos())
		if comment != "" && strings.TrimSpace(lead) == "" && !groupLead.MatchString(strings.Replace(rest, "{", "", 1)) {
			return comment
		}
	}
	return ""
}

// itemDoc returns the comment on a list's item or a map's value.
func (l *loader) itemDoc(n *node) string {
	for _, t := range n.terms {
		if doc := l.commentAt(t.pos(), itemLead); doc != "" {
			return doc
		}
	}
	return ""
}

// branchDoc returns the comment on the branch that v took.
func (l *loader) branchDoc(v *value) string {
	for _, p := range slices.Backward(v.picks) {
		if doc := l.commentAt(p.branch.Pos(), branchLead); doc != "" {
			return doc
		}
	}
	return ""
}

// constantDoc returns the comment on a branch that is a constant.
func (l *loader) constantDoc(v *value) string {
	if len(v.picks) == 0 {
		return ""
	}
	branch := v.picks[len(v.picks)-1].branch
	doc := l.commentAt(branch.Pos(), branchLead)
	if doc == "" {
		return ""
	}
	if _, _, rest := l.commentAbove(branch.End()); !lineEnd.MatchString(rest) {
		return ""
	}
	return doc
}

// packageDoc returns the first comment on a package clause.
func (l *loader) packageDoc() string {
	for _, file := range l.main.files {
		if doc := l.commentAt(packageClause(file).Pos(), branchLead); doc != "" {
			return doc
		}
	}
	return ""
}

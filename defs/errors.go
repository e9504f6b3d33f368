package defs

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/casing"
)

var (
	errorCode = regexp.MustCompile(`^[A-Z][A-Z0-9_]*$`)

	// reservedCodes are the runtime's own. Callers must be able to trust them.
	reservedCodes = []string{
		"APPROVAL_DENIED", "APPROVAL_REQUIRED", "CALL_SKIPPED", "CANCELED", "DRY_RUN", "IDEMPOTENCY_KEY_REUSED", "INTERNAL_ERROR",
		"INVALID_ARGUMENTS", "INVALID_CALL", "INVALID_OUTPUT", "IN_PROGRESS", "NOT_IMPLEMENTED", "OUTCOME_UNKNOWN",
		"POSSIBLE_DUPLICATE", "RESULT_TOO_LARGE", "STORE_UNAVAILABLE", "TIMEOUT", "TOOL_FAILED", "TURN_CUT_SHORT", "UNKNOWN_TOOL",
	}
)

func (l *loader) declaredError(s *setting) *model.Error {
	code, before := s.name, len(l.problems)
	switch upper := strings.ToUpper(casing.Snake(code)); {
	case slices.Contains(reservedCodes, code):
		l.errorf(s.pos(), "choose a code of your own, such as UPSTREAM_"+code, "%s is a built-in error code", code)
	case !errorCode.MatchString(code):
		l.errorf(s.pos(), "write "+choose(errorCode.MatchString(upper), upper, "capital letters, digits and underscores"), "%s is not an error code", quote(code))
	}
	l.only(l.allAttributes(s.node), "an error", "go")
	attrs := l.ownAttributes(s.node)
	for _, o := range l.shapesOf(s.node)[0].origins {
		if field, ok := o.syntax.(*ast.Field); ok && labelName(field.Label) == code { // as in `CODE: _shared.CODE`
			attrs = append(attrs, field.Attrs...)
		}
	}
	e := &model.Error{
		Pos: l.pos(s.pos()), Code: code, GoName: l.goAttributes(attrs).name, Doc: l.notesOf(s.node).doc, Details: l.details(s.key("details")),
		Category: cmp.Or(model.Category(s.key("category").text), model.Nominal), Suggestion: s.key("suggestion").text,
	}
	if len(l.problems) == before && s.isValid && s.key("category").isValid == s.key("category").isSet() {
		l.checkAgreement(e)
	}
	return e
}

func (l *loader) details(s *setting) *model.Type {
	before := len(l.problems)
	t := l.signature(s)
	if t == nil {
		return nil
	}
	// The error is a Go type of its own, so a definition is lowered afresh.
	for t.Kind == model.Ref && !t.Nullable && len(l.problems) == before {
		private := t.PII
		t = l.typeOf(l.definitions[t.Def], format{})
		t.PII = t.PII || private
	}
	if len(l.problems) == before && (t.Kind != model.Object || t.Nullable) {
		l.errorf(s.pos(), "name each detail, as in details: {max_cents!: int}", "details must be a struct")
	}
	return t
}

// checkAgreement holds e against the first declaration of its code.
func (l *loader) checkAgreement(e *model.Error) {
	first := cmp.Or(l.errorCodes[e.Code], e)
	l.errorCodes[e.Code] = first
	first.GoName = cmp.Or(first.GoName, e.GoName)
	var differs string
	switch {
	case e.Category != first.Category:
		differs = "another category"
	case e != first && !model.Same(e.Details, first.Details):
		differs = "other details"
	case e.GoName != "" && e.GoName != first.GoName:
		differs = "another @go name"
	default:
		return
	}
	l.problems.Errorf(e.Pos, "one code is one Go type, so declare it once and share it, or rename one",
		"%s has %s at %s", e.Code, differs, first.Pos)
}

func detailsOf(e *model.Error) *model.Type { return e.Details }

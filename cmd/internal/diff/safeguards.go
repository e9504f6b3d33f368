package diff

import (
	"cmp"
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/wording"
)

// This file finds the changes to an input that no caller minds, and that yet let
// a write past its approval or its check for duplicates.

// condition compares the calls that need approval.
func (d *differ) condition(old, tool *model.Tool) {
	if !old.Approval || !tool.Approval {
		return
	}
	every := &model.Type{Kind: model.Object, Rest: &model.Type{Kind: model.Any}}
	before, after := cmp.Or(old.ApprovalWhen, every), cmp.Or(tool.ApprovalWhen, every)
	switch c := newComparer(conditions); {
	case !c.fits(pair{a: before, b: after}):
		d.add(at(tool, "approval"), Breaking, "approval-changed", "some calls that needed approval may no longer need it")
	case !c.fits(pair{a: after, b: before}):
		d.add(at(tool, "approval"), Safe, "approval-changed", "more calls need approval")
	}
}

// testedArguments finds the widenings by which a call can avoid the test for approval.
func (d *differ) testedArguments(old, tool *model.Tool) {
	if !old.Approval || tool.ApprovalWhen == nil {
		return
	}
	escapes := []aspect{presence, absence, valueKind, anyValue}
	// A test such as `int & >5` is passed by 9.5, once an integer has become a number.
	if model.Reaches(tool.ApprovalWhen, func(t *model.Type) bool { return t.Kind == model.Number && len(t.MultipleOf) > 0 }) {
		escapes = append(escapes, spelling)
	}
	for _, c := range d.widenings(tool, testedPart(old.Input, tool.ApprovalWhen), testedPart(tool.Input, tool.ApprovalWhen)) {
		if slices.Contains(escapes, c.aspect) {
			d.add(c.Pos, Breaking, "approval-changed", "approval tests %s, and a call may now get past that: %s", c.Path, c.Message)
		}
	}
}

// testedPart returns t with only the fields that a condition names, at any depth.
func testedPart(t, condition *model.Type) *model.Type {
	tests := model.Alternatives(condition)
	part := model.EditForms(t, func(form *model.Type) {
		fields := form.Fields
		*form = model.Type{Kind: model.Object}
		for _, f := range fields {
			naming := lists.Keep(tests, func(test model.Alternative) bool { return test.Field(f.Name) != nil })
			if naming == nil {
				continue
			}
			tested := new(*f)
			if inner := naming[0].Field(f.Name).Type; len(naming) == 1 && len(inner.Resolve().Fields) > 0 {
				tested.Type = testedPart(f.Type, inner)
			}
			form.Fields = append(form.Fields, tested)
		}
	})
	part.Nullable = t.AdmitsNull()
	return part
}

const mayRunAgain = "so an action from before may run again"

func hasIdentity(tool *model.Tool) bool {
	return !tool.Effect.Repeatable() && (tool.Identity.All || len(tool.Identity.Fields) > 0)
}

// hostIdentity finds new host fields, which count in an identity that does not name them.
func (d *differ) hostIdentity(old, tool *model.Tool) {
	if !hasIdentity(old) || !hasIdentity(tool) {
		return
	}
	name := func(f *model.Field) string { return f.Name }
	hadIt := lists.Set(lists.Map(model.HostFields(old.Input), name))
	for _, f := range model.HostFields(tool.Input) {
		if !hadIt[f.Name] {
			d.add(f.Pos, Breaking, "identity-changed", "the host's %s now counts in the identity, %s", wording.Name(f.Name), mayRunAgain)
		}
	}
}

// identityArguments finds the widenings after which a value has another spelling in an identity.
func (d *differ) identityArguments(old, tool *model.Tool) {
	if !hasIdentity(old) || !hasIdentity(tool) {
		return
	}
	listed := lists.Set(tool.Identity.Fields)
	counts := func(f *model.Field) bool { return tool.Identity.All || f.Host || listed[f.Name] }
	keepIdentity := func(form *model.Type) {
		*form = model.Type{Kind: model.Object, Fields: lists.Keep(form.Fields, counts)}
	}
	for _, c := range d.widenings(tool, model.EditForms(old.Input, keepIdentity), model.EditForms(tool.Input, keepIdentity)) {
		if c.aspect == spelling || c.aspect == anyValue {
			d.add(c.Pos, Breaking, "identity-changed", "%s is in the identity and is compared differently, %s", c.Path, mayRunAgain)
		}
	}
}

// widenings compares two versions of a part of a tool's input.
func (d *differ) widenings(tool *model.Tool, before, after *model.Type) []Change {
	return lists.Keep(d.inputs.changes("input", at(tool, "input"), before, after), isWidening)
}

func isWidening(c Change) bool { return c.Kind == "input-widened" }

package gateway

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/toolgen-dev/toolgen/cmd/internal/diff"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// breaks returns the ways in which a tool has stopped fitting its CUE. Where the
// CUE departed from the accepted tool in the same way, its author meant that.
func breaks(pinned *model.Tool, before, after importedTool) []string {
	var reasons []string
	riskier := risk(after.Tool) > risk(pinned)
	if before.Tool == nil {
		reasons = misfits(pinned, after.Input, after.Output)
		// Lowering an effect is a common edit. Only a write that passes for a read is doubted.
		riskier = riskier && after.told != unsaid && !pinned.Effect.Writes()
	} else {
		// An open input would ignore an argument that it has lost.
		reasons = lists.Without(misfits(pinned, declaredOnly(after.Input), after.Output), misfits(pinned, declaredOnly(before.Input), before.Output))
		// A guess that its author corrected is not the server's word that they overruled.
		riskier = riskier && (risk(after.Tool) > risk(before.Tool) || after.told > before.told)
	}
	if riskier {
		reasons = append(reasons, fmt.Sprintf("its annotations make it %s, and it is pinned as %s", effectOf(after.Tool), effectOf(pinned)))
	}
	return reasons
}

// risk orders tools by how much care their calls need.
func risk(tool *model.Tool) int {
	effects := []model.Effect{model.Read, model.IdempotentWrite, model.NonIdempotentWrite, model.Destructive}
	rank := 2 * slices.Index(effects, tool.Effect)
	if tool.Approval {
		rank++
	}
	return rank
}

func effectOf(tool *model.Tool) string {
	if tool.Approval && tool.Effect != model.Destructive {
		return string(tool.Effect) + " with approval"
	}
	return string(tool.Effect)
}

// misfits returns how a call that the CUE admits could be wrong for the upstream's
// input, or its output wrong for the CUE.
func misfits(pinned *model.Tool, input, output *model.Type) []string {
	alone := func(input, output *model.Type) *model.Toolset {
		return &model.Toolset{Tools: []*model.Tool{{Name: pinned.Name, Effect: model.Read, Input: input, Output: output}}}
	}
	if pinned.Output == nil || output == nil || output.Resolve().Kind == model.Any { // nothing is taken, or nothing is promised
		output = pinned.Output
	}
	var reasons []string
	for _, change := range diff.Toolsets(alone(declaredOnly(asSent(pinned.Input)), pinned.Output), alone(input, output)) {
		// The gateway fills in the pinned defaults, and masks by the pinned marks.
		if change.Impact == diff.Breaking && change.Kind != "default-changed" && change.Kind != "pii-removed" {
			reasons = append(reasons, cmp.Or(change.Path, "it")+": "+change.Message)
		}
	}
	return reasons
}

// asSent returns an input as the upstream gets it: with the host's fields and the defaults.
func asSent(input *model.Type) *model.Type {
	return model.EditForms(input, func(form *model.Type) {
		form.Fields = lists.Map(form.Fields, func(field *model.Field) *model.Field {
			sent := *field
			sent.Required, sent.Default, sent.Host = !field.Optional(), "", false
			return &sent
		})
	})
}

// declaredOnly returns an input without its `...`, at every depth. Otherwise an
// argument that the upstream adds would count as one that it has narrowed.
func declaredOnly(input *model.Type) *model.Type {
	return model.EditForms(editDeeply(input, closeObject), closeObject)
}

func closeObject(object *model.Type) {
	if object.Rest != nil && object.Rest.Kind == model.Any {
		object.Rest = nil
	}
}

// withoutDefaults returns an output, which may be nil, in which a member with a default is only optional.
func withoutDefaults(output *model.Type) *model.Type {
	return editDeeply(output, func(t *model.Type) {
		for _, field := range t.Fields {
			field.Default = ""
		}
	})
}

// editDeeply returns a copy of a type, in which edit has changed each object that declares a member.
func editDeeply(t *model.Type, edit func(object *model.Type)) *model.Type {
	return copier{edit, map[*model.Definition]*model.Definition{}}.copy(t)
}

type copier struct {
	edit   func(object *model.Type)
	copies map[*model.Definition]*model.Definition
}

func (c copier) copy(original *model.Type) *model.Type {
	if original == nil {
		return nil
	}
	t := *original
	if t.Def != nil && c.copies[t.Def] == nil {
		c.copies[t.Def] = new(*t.Def)
		c.copies[t.Def].Type = c.copy(t.Def.Type)
	}
	t.Def, t.Items, t.Rest = c.copies[t.Def], c.copy(t.Items), c.copy(t.Rest)
	t.Elems, t.Branches = lists.Map(t.Elems, c.copy), lists.Map(t.Branches, c.copy)
	t.Fields = lists.Map(t.Fields, func(original *model.Field) *model.Field {
		field := *original
		field.Type = c.copy(field.Type)
		return &field
	})
	if len(t.Fields) > 0 {
		c.edit(&t)
	}
	return &t
}

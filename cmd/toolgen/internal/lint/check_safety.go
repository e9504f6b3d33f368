package lint

import (
	"regexp"
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/casing"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// changingMethods leaves out POST, with which some APIs read.
var changingMethods = setOf(`PUT PATCH DELETE`)

func checkUnsafeEffects(p *pass) {
	for _, tool := range p.set.Tools {
		if !tool.Effect.Writes() && tool.HTTP != nil && changingMethods[tool.HTTP.Method] {
			p.report(atSetting(tool, "effect"), "give it the effect of a write",
				"%s is marked read, so it is retried and runs in dry runs, but it sends %s", tool.Name, tool.HTTP.Method)
			continue
		}
		verbs := p.names[tool].verbs()
		if i := slices.IndexFunc(verbs, func(v string) bool { return changingVerbs[v] }); i >= 0 && !tool.Effect.Writes() {
			p.report(atSetting(tool, "effect"), "give it the effect of a write, or a name that says it only reads",
				"%s is marked read, so it is retried and runs in dry runs, but its name says %s", tool.Name, verbs[i])
		}
	}
}

func checkDoubtfulEffects(p *pass) {
	for _, tool := range p.set.Tools {
		verbs := p.names[tool].verbs()
		var want model.Effect
		switch verb := verbs[0]; {
		case len(verbs) > 1 || !tool.Effect.Writes():
		case readingVerbs[verb]:
			want = model.Read
		case destroyerVerbs[verb] && tool.Effect != model.Destructive:
			want = model.Destructive
		case addingVerbs[verb] && tool.Effect == model.IdempotentWrite:
			want = model.NonIdempotentWrite
		}
		if want != "" {
			p.report(atSetting(tool, "effect"), `write effect: "`+string(want)+`", or change the verb`, "%s is marked %s, but its name says %s", tool.Name, tool.Effect, verbs[0])
		}
	}
}

func checkApprovalOff(p *pass) {
	for _, tool := range p.set.Tools {
		if tool.Effect == model.Destructive && !tool.Approval {
			p.report(atSetting(tool, "approval"), "remove `approval: false`", "%s is destructive and runs with no one's approval", tool.Name)
		}
	}
}

var freeTextWords = setOf(`reason note notes comment message body description text summary memo content remarks explanation justification rationale title subject`)

// minFreeText is the length limit from which a string is taken for prose.
const minFreeText = 300

func checkFreeTextIdentities(p *pass) {
	blanket := blanketLength(p)
	for _, tool := range p.set.Tools {
		if tool.Effect.Repeatable() || tool.Idempotency.HostKey {
			continue
		}
		var names []string
		identifies := lists.Set(tool.Identity.Fields)
		for _, f := range members(tool.Input) {
			if tool.Identity.All || identifies[f.Name] {
				names = append(names, freeTextIn(tool, f, blanket)...)
			}
		}
		if len(names) > 0 {
			p.report(atSetting(tool, "identity"), "list only the fields that fix the action, such as ids and amounts",
				"the identity of %s includes free text (%s), so a reworded retry runs again", tool.Name, few(lists.Distinct(names)))
		}
	}
}

// freeTextIn names the free text in an argument, all of which counts in an identity.
func freeTextIn(tool *model.Tool, argument *model.Field, blanket int) []string {
	if isFreeText(tool, argument, blanket) {
		return []string{argument.Name}
	}
	for t := range model.Reachable(argument.Type) {
		for _, f := range t.Fields {
			if isFreeText(tool, f, blanket) {
				return []string{f.Name + " in " + argument.Name}
			}
		}
	}
	return nil
}

var addressWords = setOf(`id ids identifier key path url uri token name`)

func isFreeText(tool *model.Tool, f *model.Field, blanket int) bool {
	t, word := f.Type.Resolve(), lastWord(f.Name)
	if t.Kind == model.List {
		t = t.Items.Resolve()
	}
	if t.Kind != model.String || len(t.Enum)+len(t.Patterns)+len(t.Prefixes) > 0 || t.Format != "" {
		return false
	}
	isLong := t.Size.Max != nil && *t.Size.Max >= minFreeText && *t.Size.Max != blanket
	isAddress := addressWords[word] || saysID.MatchString(f.Doc) || slices.Contains(gist(tool.Name), stem(word)) && tool.HTTP != nil
	return freeTextWords[word] || isLong && !isAddress
}

var saysID = regexp.MustCompile(`(?i)\b(?:id|identifier)\b`)

// blanketLength returns the limit that most strings share, or 0. Some APIs put
// one on every string, where it says nothing of any.
func blanketLength(p *pass) int {
	const minAlike = 5
	counts, limited := map[int]int{}, 0
	for _, s := range p.fields(inputs) {
		if t := s.typ.Resolve(); t.Kind == model.String && t.Size.Max != nil {
			counts[*t.Size.Max]++
			limited++
		}
	}
	for length, count := range counts {
		if count >= minAlike && 2*count > limited {
			return length
		}
	}
	return 0
}

func checkOpenOutputs(p *pass) {
	for _, s := range p.sites(results) {
		if s.shows(func(t *model.Type) bool { return isOpen(t) || t.Kind == model.Any }) {
			p.report(s.place, "declare just the members that the model needs", "%s passes on whatever it is given", s.path)
		}
	}
}

// private matches the end of a snake_case name, so email_id and token_count pass.
var private = regexp.MustCompile(`(?:^|_)(?:` +
	`e_?mail(?:_address(?:es)?)?|(?:tele)?phone(?:_number)?|mobile_number|ssn|social_security_number|passport(?:_number)?|(?:tax|national)_id|` +
	`(?:first|last|full|given|family|middle|customer|patient|legal)_name|surname|date_of_birth|birth_?da(?:te|y)|dob|` +
	`(?:street|home|billing|shipping|postal|mailing|delivery|ip)_address|street|` +
	`iban|(?:card|account|routing)_number|credit_card|cvv|cvc|` +
	`password|passphrase|passcode|secret|credential|webhook_url|(?:api|private|secret|access|routing|signing)_?key|(?:access|auth|api|bearer|refresh|session|id)_token` +
	`)s?$|^token$`)

func checkUnmarkedPII(p *pass) {
	for _, s := range p.fields(logged) {
		if s.shows(showsText) && private.MatchString(casing.Snake(s.field.Name)) {
			p.report(s.place, "add @pii()", "%s looks personal or secret, and would be logged as it is", s.path)
		}
	}
}

// showsText reports whether a value can hold more than a choice among constants.
// A struct whose author marked some of its fields has been thought about.
func showsText(t *model.Type) bool {
	if t.Kind == model.Object {
		return !slices.ContainsFunc(t.Fields, func(f *model.Field) bool { return f.Type.PII || f.Type.Resolve().PII }) && (len(t.Fields) > 0 || isOpen(t))
	}
	return len(t.Enum) == 0 && (t.Kind == model.String || t.Kind == model.Int || t.Kind == model.Number || t.Kind == model.Any)
}

func checkUndeclaredErrors(p *pass) {
	for _, tool := range p.set.Tools {
		if tool.Effect.Writes() && len(tool.Errors) == 0 && tool.HTTP == nil { // a status tells of a refusal
			p.report(at(tool), "declare the failures that change nothing, under errors:", "%s writes and declares no errors", tool.Name)
		}
	}
}

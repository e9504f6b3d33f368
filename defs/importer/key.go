package importer

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/httpspec"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

var (
	// keyName lets a header start with a vendor's name. What stands in front of a
	// member's, as in original_idempotency_key, makes it the key of another call.
	keyName       = regexp.MustCompile(`(?i)(^x?_?|-)idempoten(cy|ce|t)[-_]?(key|token|id|request[-_]?id)$|^(paypal|repeatability)[-_]?request[-_]?id$`)
	endsLikeKey   = regexp.MustCompile(`idempoten(cy|ce|t)(key|token)$`)
	likelyKeyName = regexp.MustCompile(`(requestid|clienttoken|requesttoken)$`)
	keySentence   = regexp.MustCompile(`(?i)[^.]*idempoten[^.]*`)
	denial        = regexp.MustCompile(`(?i)\b(no|not|cannot|never|without|unsupported)\b|n['’]t\b|\bnon-?idempoten`)
)

// isKey reports whether a header or a member is an idempotency key. A wrong yes
// would have a write sent twice, so a vague name needs its description to say so.
func isKey(name, doc string, options Options) bool {
	if options.IdempotencyKey != "" {
		return strings.EqualFold(name, options.IdempotencyKey)
	}
	return keyName.MatchString(name) || likelyKeyName.MatchString(letters(name)) && promisesIdempotency(doc)
}

func promisesIdempotency(doc string) bool {
	sentences := keySentence.FindAllString(doc, -1)
	return sentences != nil && !slices.ContainsFunc(sentences, denial.MatchString)
}

// mayBeKey is isKey for where a wrong no is the greater harm.
func mayBeKey(name, doc string, options Options) bool {
	isDescribed := likelyKeyName.MatchString(letters(name)) && keySentence.MatchString(doc)
	return isDescribed || endsLikeKey.MatchString(letters(name)) || isKey(name, doc, options)
}

// identity leaves out a key that is an argument, since a fresh one would make the
// same action look new.
func identity(input *model.Type, options Options) model.Identity {
	var names, keys []string
	for _, branch := range model.Alternatives(input) {
		for _, f := range branch.Fields {
			names = append(names, f.Name)
			if mayBeKey(f.Name, f.Doc, options) {
				keys = append(keys, f.Name)
			}
		}
	}
	others := lists.Without(lists.Distinct(names), keys)
	if len(keys) == 0 || len(others) == 0 {
		return model.Identity{All: true}
	}
	return model.Identity{Fields: others}
}

// countKeys puts the keys back in the tools' identities.
func countKeys(tools []*model.Tool) (warnings []Warning) {
	const message = `its other arguments cannot tell its calls apart, so its identity is "all", and a call with a new idempotency key counts as a new action`
	for _, tool := range tools {
		if tool.Identity.Fields != nil {
			tool.Identity = model.Identity{All: true}
			warnings = append(warnings, Warning{tool.Name, "", message, false})
		}
	}
	return warnings
}

// takesKey reports whether a parameter is the header for the key that the runtime
// supplies, and arranges that. A read that requires one may look a write up by it,
// so there the model gives it.
func (o *operation) takesKey(p *parameter) bool {
	if p.In != httpspec.Header || o.Idempotency.In != "" || !isKey(p.WireName, p.doc, o.options) {
		return false
	}
	if p.required && !o.effect().Writes() || !o.takesOperationID(p.schema) {
		return false
	}
	o.Idempotency = httpspec.Idempotency{In: httpspec.Header, WireName: p.WireName, UUID: o.needsUUID(p.schema)}
	return true
}

// The two forms of the keys that the runtime sends.
const (
	operationID   = "op_0123456789abcdef01234567"
	operationUUID = "01234567-89ab-4def-8123-456789abcdef"
)

// takesOperationID reports whether a key's schema admits what the runtime sends.
func (o *operation) takesOperationID(at *place) bool {
	if !o.admitsKey(at, operationID) && !o.admitsKey(at, operationUUID) && o.options.IdempotencyKey == "" {
		o.warn(at, "this idempotency key can be neither a UUID nor an id such as %s, so it stays an argument", operationID)
		return false
	}
	return true
}

func (o *operation) needsUUID(at *place) bool {
	return !o.admitsKey(at, operationID) && o.admitsKey(at, operationUUID)
}

func (o *operation) admitsKey(at *place, key string) bool {
	at, _ = o.resolve(at) // one that cannot be read limits nothing
	shortest, _ := strconv.Atoi(at.Get("minLength").String())
	longest, err := strconv.Atoi(at.Get("maxLength").String())
	fits := shortest <= len(key) && (err != nil || longest >= len(key))
	if pattern, err := regexp.Compile(at.Get("pattern").Str()); err == nil {
		fits = fits && pattern.MatchString(key)
	}
	return fits && (key == operationUUID || !strings.HasPrefix(at.Get("format").Str(), "uuid"))
}

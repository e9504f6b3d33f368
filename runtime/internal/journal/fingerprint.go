package journal

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

// Forms are two canonical spellings of one JSON object. The lean one stays the
// same when a deploy adds a field with a default, and the full one when a deploy
// changes a default.
type Forms struct {
	Lean []byte // without the members that are at their default
	Full []byte // with them
}

// A fingerprint tells whether two calls have the same arguments, whichever
// deploys they met. One of format 1 has only Hash.
type fingerprint struct {
	Hash     string   `json:"hash,omitempty"` // of the lean form
	Full     string   `json:"full,omitempty"`
	Defaults []string `json:"defaults,omitempty"` // those in use, as by [Forms.defaults]
}

func newFingerprint(in *Intent) fingerprint {
	f := in.Arguments
	of := func(form []byte) string {
		sum := hashForm(form, "arguments", in.Shown.Tenant)
		return hex.EncodeToString(sum[:])
	}
	lean := of(f.Lean)
	if bytes.Equal(f.Lean, f.Full) {
		return fingerprint{Hash: lean, Full: lean}
	}
	return fingerprint{Hash: lean, Full: of(f.Full), Defaults: f.defaults(in.Fields)}
}

// same reports whether a call has the values of an earlier one, in every field
// that both know of.
func (f *fingerprint) same(earlier *fingerprint) bool {
	return f.Full == earlier.Full || f.Full == earlier.Hash && earlier.Full == "" ||
		f.Hash == earlier.Hash && len(f.changedDefaults(earlier)) == 0
}

// changedDefaults returns the fields that both calls have at a default, but not
// at the same one.
func (f *fingerprint) changedDefaults(earlier *fingerprint) (fields []string) {
	for _, now := range f.Defaults {
		replaced := func(then string) bool { return fieldOf(then) == fieldOf(now) && !slices.Contains(f.Defaults, then) }
		if !slices.Contains(earlier.Defaults, now) && slices.ContainsFunc(earlier.Defaults, replaced) {
			fields = append(fields, fieldOf(now))
		}
	}
	return fields
}

const defaultDigits = 12

func fieldOf(defaultInUse string) string {
	return defaultInUse[min(defaultDigits, len(defaultInUse)):]
}

// defaults returns the members that only the full form has, at any depth, each as a
// hash of its value and then "parent/name". A parent that is none of the schema's
// fields is left out, so the schema bounds how many there are.
func (f Forms) defaults(fields map[string]bool) (found []string) {
	seen := map[[2]string]bool{}
	_ = eachDefault(jx.DecodeBytes(f.Full), jx.DecodeBytes(f.Lean), nil, func(parent, name, value []byte) { // both are valid
		if !fields[string(parent)] {
			parent = nil
		}
		if member := [2]string{string(parent) + "/" + string(name), string(value)}; !seen[member] {
			seen[member] = true
			found = append(found, digest(defaultDigits/2, "default", member[1])+member[0])
		}
	})
	return found
}

// eachDefault walks two forms side by side. The lean one has some of the other's
// members, in the same order.
func eachDefault(full, lean *jx.Decoder, parent []byte, visit func(parent, name, value []byte)) error {
	switch kind := full.Next(); {
	case kind == jx.Array && lean.Next() == kind:
		items, _ := lean.ArrIter()
		more := items.Next()
		return full.Arr(func(full *jx.Decoder) error {
			if !more {
				return full.Skip()
			}
			defer func() { more = items.Next() }()
			return eachDefault(full, lean, parent, visit)
		})
	case kind == jx.Object && lean.Next() == kind:
		members, _ := lean.ObjIter()
		more := members.Next()
		return full.ObjBytes(func(full *jx.Decoder, name []byte) error {
			if more && bytes.Equal(name, members.Key()) {
				defer func() { more = members.Next() }()
				return eachDefault(full, lean, name, visit)
			}
			value, err := full.Raw()
			visit(parent, name, value)
			return err
		})
	default:
		_ = lean.Skip()
		return full.Skip()
	}
}

// spells reports whether a JSON document gives a value to a member of that name,
// at any depth.
func spells(d *jx.Decoder, name string) (found bool) {
	switch d.Next() {
	case jx.Array:
		_ = d.Arr(func(d *jx.Decoder) error {
			found = spells(d, name) || found
			return nil
		})
	case jx.Object:
		_ = d.ObjBytes(func(d *jx.Decoder, member []byte) error {
			given := string(member) == name && d.Next() != jx.Null
			found = spells(d, name) || given || found
			return nil
		})
	default:
		_ = d.Skip()
	}
	return found
}

// showed reports whether the arguments that a request of format 1 showed are the
// ones given. That format hashed no defaults, but it did show them. A value that
// was masked, even in part, cannot be compared and is left to the hash.
func showed(then, now *jsontree.Node) bool {
	switch {
	case isMasked(then.Str()):
		return true
	case then == nil || then.Kind() != now.Kind() || then.Len() != now.Len():
		return false
	case then.Kind() == jsontree.Array:
		return slices.EqualFunc(then.Items(), now.Items(), showed)
	case then.Kind() == jsontree.Object:
		return !slices.ContainsFunc(then.Keys(), func(name string) bool { return !isMasked(name) && !showed(then.Get(name), now.Get(name)) })
	}
	return then.String() == now.String()
}

func isMasked(text string) bool { return strings.Contains(text, "[pii") }

// parse returns nil for what is not JSON.
func parse(text []byte) *jsontree.Node {
	tree, _ := jsontree.Parse(text)
	return tree
}

package codec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-faster/jx"
)

// Bound holds the values of wire in an existing Go type. Both must admit a
// value: wire judges it first on the way in, and last on the way out.
//
// A string or a number goes through T's text methods, or else its JSON methods,
// or else T is a Go string, number or boolean, or holds one beside a field Valid.
// [Misfit] reports a T that is none of these. Any other JSON is left to encoding/json.
func Bound[T, W any](wire Type[W]) Type[T] {
	return newBound((*T)(nil), wire)
}

type boundNode struct {
	wire, user            *shape
	goType                reflect.Type // as which the value is converted
	asText                bool         // by its text methods
	text                  *textNode    // the wire, if that is a string
	digits                *digitsNode  // the wire, if that is a number
	layout                string       // for package time, if the wire is a time
	isNumeric, isZoneless func() bool
	valid                 uintptr // the offset of a field Valid, or 0
	misfit                error
}

//go:noinline
func newBound(sample any, wire *shape) *shape {
	n := &boundNode{wire: wire}
	n.user = shapeOf(sample, n).privateIf(wire.private)
	goType := n.user.goType
	n.goType = goType
	n.isNumeric, n.isZoneless = sync.OnceValue(n.takesOnlyNumbers), sync.OnceValue(n.writesNoZone)
	inner, isScalar := unwrap(wire.node).(scalar)
	if !isScalar {
		return n.user
	}
	kind := inner.kind()
	switch inner := inner.(type) {
	case *floatNode:
		n.digits = &digitsNode{inner}
		n.wire = shapeOf((*string)(nil), n.digits)
		if wire.private {
			n.wire = privately(n.wire)
		}
	case *textNode:
		n.text, n.layout = inner, inner.format.layout
	case *timeNode:
		n.layout = time.RFC3339Nano
	}
	if goType.Kind() == reflect.Struct && goType.NumField() > 1 { // such as sql.NullString
		if last := goType.Field(goType.NumField() - 1); last.Name == "Valid" && last.Type.Kind() == reflect.Bool {
			n.valid = last.Offset
		}
	}
	if !n.choose(goType, kind) && (n.valid == 0 || !n.choose(goType.Field(0).Type, kind)) {
		n.misfit = fmt.Errorf("%s cannot hold a JSON %s", goType, kind)
		hasMisfits.Store(true)
	}
	return n.user
}

// hasMisfits spares a sound program the search for them.
var hasMisfits atomic.Bool

// Misfit returns an error if one of the types has a [Bound] whose Go type cannot hold
// it. The generator lets one pass if it cannot load that type's package.
func Misfit(types ...AnyType) error {
	if !hasMisfits.Load() {
		return nil
	}
	types = slices.DeleteFunc(types, func(t AnyType) bool { return t == nil })
	pending, seen := mapped(types, func(t AnyType) node { return t.node }), map[node]bool{}
	for i := 0; i < len(pending); i++ {
		n := pending[i]
		if bound, ok := n.(*boundNode); ok && bound.misfit != nil {
			return bound.misfit
		}
		if !seen[n] {
			seen[n] = true
			pending = append(pending, partsOf(n)...)
		}
	}
	return nil
}

func partsOf(n node) (parts []node) {
	inSlot := func(s slot) node { return s.node }
	switch n := n.(type) {
	case wrapper:
		parts = []node{n.inner()}
	case *unionNode:
		parts = mapped(n.branches, inSlot)
	case *listNode:
		parts = mapped(n.leading, inSlot)
		if n.rest != nil {
			parts = append(parts, n.rest.node)
		}
	case *objectNode:
		parts = mapped(n.fields, func(f field) node { return f.node })
		if n.extra != nil {
			parts = append(parts, n.extra.node)
		}
	}
	return parts
}

func (n *boundNode) decode(d *decoder, kind jx.Type, p pointer) {
	faults, wire := d.faults, n.wire.allocate()
	n.wire.node.decode(d, kind, wire)
	if d.faults > faults || d.err != nil {
		return
	}
	data, _ := Value{n.wire, wire}.Marshal()
	digits := n.digitsIn(data)
	d.spend(conversionCost + costPerByteSpeltOut*min(digits, maxKeptDigits))
	if digits > 2*maxKeptDigits {
		d.wrongShape(func() string { return d.mustBe("a number with fewer digits", shorten(view(data))) })
		return
	}
	if err := n.unmarshal(data, p); err != nil {
		d.wrongShape(func() string { return n.refusal(d, data, err) })
		return
	}
	d.converted = true
	n.checkRounded(d, p)
	if d.findLossy && d.muted == 0 && !n.writesBack(p, wire) {
		d.lossy = n.user.goType.String()
	}
}

// checkRounded judges a number again as the Go type holds it, which may be across a bound.
func (n *boundNode) checkRounded(d *decoder, p pointer) {
	if n.digits == nil {
		return
	}
	held, _ := n.marshal(p)
	if text := strings.TrimSpace(unquoted(view(held))); len(text) <= 2*maxKeptDigits && isNumber(text) {
		n.digits.check(&d.findings, text)
	}
}

func isNumber(text string) bool { return jx.Raw(text).Type() == jx.Number && jx.Valid(viewBytes(text)) }

func (n *boundNode) refusal(d *decoder, data []byte, err error) string {
	got := describe(jx.Raw(data).Type(), data)
	if plainTypes[n.goType.Kind()].goType == n.goType { // encoding/json's words would add nothing
		return d.mustBe("a number that "+n.goType.String()+" can hold", got)
	}
	misfit, isMisfit := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case d.sender != byModel: // only a programmer is told the type's own words, which may show a server's insides
		got += " (" + shorten(err.Error()) + ")"
	case isMisfit && misfit.Field != "":
		got += " (its member " + misfit.Field + " does not fit)"
	}
	return d.mustBe("a valid "+n.user.goType.String(), got)
}

// writesBack reports whether the value at p, which was read from wire, gives JSON
// that means the same again. A secret that writes itself as **** does not.
func (n *boundNode) writesBack(p, wire pointer) bool {
	written, err := Value{n.user, p}.Marshal()
	if err != nil {
		return false
	}
	if bytes.Equal(Value{n.user, p}.Form(nil, forRules), Value{n.wire, wire}.Form(nil, forRules)) {
		return true
	}
	back := n.user.allocate()
	return n.unmarshal(written, back) == nil && equalValues(p.reflected(n.user.goType), back.reflected(n.user.goType))
}

// equalValues asks a method Equal where there is one, as on decimals and times.
func equalValues(a, b reflect.Value) bool {
	switch {
	case reflect.DeepEqual(a.Interface(), b.Interface()):
		return true
	case a.Kind() == reflect.Struct && a.NumField() == 2 && a.Type().Field(1).Name == "Valid" && a.Type().Field(0).IsExported():
		return equalValues(a.Field(0), b.Field(0))
	}
	equal := a.Addr().MethodByName("Equal")
	signature := reflect.FuncOf([]reflect.Type{a.Type()}, []reflect.Type{reflect.TypeFor[bool]()}, false)
	return equal.IsValid() && equal.Type() == signature && equal.Call([]reflect.Value{b})[0].Bool()
}

func (n *boundNode) encode(e *encoder, p pointer) {
	data, err := n.marshal(p)
	if err != nil {
		e.wrongShape(func() string {
			return e.mustBe("a valid "+n.user.goType.String(), "an error ("+shorten(err.Error())+")")
		})
		e.Null()
		return
	}
	wire := n.wire.allocate()
	if e.hasRoom(0) && e.reread(mendText(data), Value{n.wire, wire}, true) { // the encoding judges constraints
		n.wire.node.encode(e, wire)
	} else {
		e.Null()
	}
}

func (n *boundNode) admits(kind jx.Type) bool { return n.wire.node.admits(kind) }

func (n *boundNode) wants() string { return n.wire.node.wants() }

func (n *boundNode) inner() node { return n.wire.node }

package bound_test

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/gen"
	"github.com/toolgen-dev/toolgen/internal/e2e/bound"
	"github.com/toolgen-dev/toolgen/internal/e2e/bound/db"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

func TestOutputIsCurrent(t *testing.T) {
	set, err := defs.Load(".")
	require.NoError(t, err)
	files, err := gen.Generate(set, gen.Options{})
	require.NoError(t, err)
	plan, err := gen.Compare(".", files)
	require.NoError(t, err)
	assert.Empty(t, plan.Drift())
}

type shop struct{ received db.Order }

func (s *shop) EchoOrder(_ context.Context, order db.Order) (db.Order, error) {
	order.Margin = decimal.NewFromInt(7)
	s.received = order
	return order, nil
}

func (*shop) Pay(_ context.Context, in bound.PayInput) (bound.PayOutput, error) {
	return bound.PayOutput{First: in.Orders[0], Total: in.Amount.Add(in.Fee)}, nil
}

func (*shop) Purge(context.Context, db.Purge) (bound.PurgeOutput, error) {
	return bound.PurgeOutput{}, nil
}

func (*shop) EchoInvoice(_ context.Context, in db.Invoice) (db.Invoice, error) { return in, nil }

func open(t *testing.T) (handler *shop, audit *bytes.Buffer, call func(tool, arguments string) string) {
	handler, audit = new(shop), new(bytes.Buffer)
	reg, err := runtime.New(runtime.WithTools(bound.Tools(handler)), runtime.WithStore(store.NewMemory()), runtime.WithAudit(audit))
	require.NoError(t, err)
	return handler, audit, func(tool, arguments string) string {
		return reg.Call(t.Context(), runtime.Call{Name: tool, Arguments: []byte(arguments), Tenant: "t", Conversation: "c"}).String()
	}
}

const id = `"0192f3c4-5a6b-7c8d-9e0f-aabbccddeeff"`

func TestAnExistingStructGoesInAndOut(t *testing.T) {
	handler, audit, call := open(t)
	const parent = `{"id":` + id + `,"created_at":"2030-01-31T09:30:00Z","status":"open","total_amount":0,"lines":[],"note":null}`
	const order = `{"id":` + id + `,"created_at":"2030-01-31T09:30:00Z","status":"paid","total_amount":12345678901234567890.01,` +
		`"lines":[{"sku":"SKU-1","quantity":2}],"note":"ring twice","coupon":"","shipped_at":"2030-02-01T00:00:00Z",` +
		`"parent":` + parent + `,"priority":3,"labels":{"a":` + id + `},"payload":[1]}`
	assert.Equal(t, `{"status":"ok","result":`+order+`}`, call("echo_order", order))
	assert.Equal(t, "12345678901234567890.01", handler.received.Total.String())
	assert.Equal(t, sql.NullString{Valid: true}, handler.received.Coupon)
	assert.Equal(t, []db.Line{{Sku: "SKU-1", Quantity: 2}}, handler.received.Lines)
	assert.False(t, handler.received.Parent.Note.Valid)
	assert.NotContains(t, audit.String(), "ring twice")

	refusal := call("echo_order", `{"id":"1","created_at":"2030-01-31T09:30:00Z","status":"x","total_amount":-1,"lines":[{"sku":"SKU-1","quantity":3000000000}],"note":1}`)
	for _, path := range []string{"/id", "/status", "/total_amount", "/lines/0/quantity", "/note"} {
		assert.Contains(t, refusal, `{"path":"`+path+`"`)
	}
}

func TestBoundScalars(t *testing.T) {
	_, audit, call := open(t)
	pay := func(key, members string) string {
		return call("pay", fmt.Sprintf(`{"idempotency_key":%q,%s}`, key, members))
	}
	const result = `"result":{"first":` + id + `,"total":0.600000000000000000001}}`
	const members = `"orders":[` + id + `],"amount":0.100000000000000000001,"from":"2001:db8::a"`
	assert.Equal(t, `{"status":"ok",`+result, pay("a", members))
	assert.Equal(t, `{"status":"ok","replayed":true,`+result, pay("a", members))
	assert.Contains(t, pay("b", `"orders":["0192F3C4-5A6B-7C8D-9E0F-AABBCCDDEEFF"],"amount":"0.1000000000000000000010","fee":"0.50","from":"2001:DB8:0::A"`), "POSSIBLE_DUPLICATE")
	assert.Contains(t, pay("c", `"orders":[`+id+`],"amount":0.1,"from":"2001:db8::a"`), `"total":0.6}`)
	assert.NotContains(t, audit.String(), "db8:")

	assert.Contains(t, pay("d", `"orders":[`+id+`],"amount":1,"fee":"a lot"`), `{"path":"/fee","message":"must be a valid decimal.Decimal, got \"a lot\""}`)
	assert.Contains(t, pay("d", `"orders":[`+id+`],"amount":1,"except":"00000000-0000-0000-0000-000000000000"`), `{"path":"/except"`)
	assert.Contains(t, pay("d", `"orders":[`+id+`],"amount":1e-999999999`), `{"path":"/amount"`)
	for _, fee := range []string{"1e40000000", "1e-99999999999999999999", strings.Repeat("7", 1<<20)} {
		assert.Contains(t, pay("d", `"orders":[`+id+`],"amount":1,"fee":"`+fee+`"`), "must be a number with fewer digits")
	}
	assert.Contains(t, pay("e", `"orders":[`+id+`],"amount":1e2,"fee":"1e2","memo":"12e45678"`), `"total":200}`)
	assert.Contains(t, pay("d", `"orders":[`+id+`],"amount":1000`), "INVALID_OUTPUT")
}

func TestAWriteIsJudgedByWhatItsHandlerGets(t *testing.T) {
	_, audit, call := open(t)
	for members, want := range map[string]string{
		`"keep_days":0`:               "APPROVAL_REQUIRED",
		`"fee":"1"`:                   "APPROVAL_REQUIRED", // the handler would get 0 days
		`"keep_days":30,"fee":"0.50"`: `"status":"ok"`,
		`"keep_days":30,"refund":100.00000000000000001`: "APPROVAL_REQUIRED",
		`"keep_days":30,"refund":100`:                   `"status":"ok"`,
		`"keep_days":30,"password":"12345678"`:          "INTERNAL_ERROR",
	} {
		assert.Contains(t, call("purge", fmt.Sprintf(`{"idempotency_key":%q,%s}`, members, members)), want, members)
	}
	assert.Contains(t, audit.String(), "db.Secret does not marshal what it unmarshals")
}

func TestWhatTheWireAdmitsComesBackFromTypesWithOtherSpellings(t *testing.T) {
	_, _, call := open(t)
	for _, amount := range []string{"10.00", "10.50", "10.55"} {
		const members = `{"due":"2030-01-31","paid":"2030-02-01","sent":%q,"rate":1e-7,"amount":%q}`
		assert.Equal(t, `{"status":"ok","result":`+fmt.Sprintf(members, "2030-01-31T09:30:00Z", amount)+`}`,
			call("echo_invoice", fmt.Sprintf(members, "2030-01-31t09:30:00z", amount)))
	}
}

func TestATimeWithNoZoneIsInUTC(t *testing.T) {
	_, _, call := open(t)
	const members = `{"due":"2030-01-31","sent":"2030-01-31T09:30:00Z","seen":%q,"rate":1,"amount":"1.00"}`
	assert.Equal(t, `{"status":"ok","result":`+fmt.Sprintf(members, "2030-01-31T07:30:00.5Z")+`}`,
		call("echo_invoice", fmt.Sprintf(members, "2030-01-31T09:30:00.5+02:00")))
}

func TestBoundsJudgeANumberAsItsTypeHoldsIt(t *testing.T) {
	_, _, call := open(t)
	for members, want := range map[string]string{
		`"rate":1.00000000000000000001`: `"path":"/rate"`,
		`"rate":0.99999999999999999999`: `"rate":0.99999999999999999999,`,
		`"rate":1,"share":0.999999999`:  `"path":"/share"`, // which is 1 as a float32
		`"rate":1,"share":0.5`:          `"share":0.5,`,
	} {
		assert.Contains(t, call("echo_invoice", `{"due":"2030-01-31","sent":"2030-01-31T09:30:00Z","amount":"1.00",`+members+`}`), want)
	}
	assert.Contains(t, call("pay", `{"idempotency_key":"k","orders":[`+id+`],"amount":1e-330,"fee":"0"}`), `"status":"ok"`, "a float64 would be 0")
}

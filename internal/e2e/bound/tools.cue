// Tools over existing Go types.
package bound

import (
	"strings"
	"time"
)

#OrderID: string @format(uuid) @go(type="github.com/google/uuid".UUID)

#Order: {
	id!:           #OrderID
	created_at!:   time.Time
	status!:       "open" | "paid"
	total_amount!: number & >=0
	lines!: [...{sku!: =~"^SKU-", quantity: *1 | int & >=1}]
	note!:       null | string @pii()
	coupon?:     string
	shipped_at?: time.Time
	parent?:     #Order
	priority?:   int
	labels?: [string]: #OrderID
	payload?: _
} @go(type="github.com/toolgen-dev/toolgen/internal/e2e/bound/db".Order)

// Give an order back.
tools: echo_order: {
	effect: "read"
	input:  #Order
	output: #Order
}

// Pay some orders.
tools: pay: {
	effect:   "non_idempotent_write"
	identity: "all"
	input: {
		orders!: [...#OrderID]
		amount!: number & >0 @go(type="github.com/shopspring/decimal".Decimal)
		fee:     *"0.5" | string @go(type="github.com/shopspring/decimal".Decimal)
		from?:   string @go(type="net/netip".Addr) @pii()
		except?: #OrderID & !="00000000-0000-0000-0000-000000000000"
		memo?:   null | string @go(type="database/sql".NullString)
	}
	output: {
		first!: #OrderID
		total!: number & <=1000 @go(type="github.com/shopspring/decimal".Decimal)
	}
}

// Delete old orders.
tools: purge: {
	effect:   "non_idempotent_write"
	identity: "all"
	approval: when: {keep_days: <30} | {reason: ""} | {refund: >100}
	input: #Purge
}

#Purge: {
	keep_days?: int
	reason?:    string
	fee?:       string
	refund?:    number
	password?:  strings.MinRunes(8)
} @go(type="github.com/toolgen-dev/toolgen/internal/e2e/bound/db".Purge)

// Give an invoice back.
tools: echo_invoice: {
	effect: "read"
	input:  #Invoice
	output: #Invoice
}

#Invoice: {
	due!:    string @format(date)
	paid?:   string @format(date)
	sent!:   string @format(date-time)
	seen?:   time.Time
	rate!:   number & <=1
	share?:  number & <1
	amount!: =~"^[0-9]+[.][0-9]{2}$"
} @go(type="github.com/toolgen-dev/toolgen/internal/e2e/bound/db".Invoice)

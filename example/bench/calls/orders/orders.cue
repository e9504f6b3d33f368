// The tools that the call benchmarks run. All are reads, so that no store is timed.
package orders

import (
	"list"
	"strings"
	"time"
)

#OrderID: =~"^ord_[a-z0-9]{12}$"

// Work out a refund.
tools: quote_refund: {
	effect: "read"
	input: {
		order_id!:        #OrderID
		amount_cents!:    int & >=1
		idempotency_key!: string
		reason?:          strings.MaxRunes(500) @pii()
	}
	output: {
		status!:    string
		refund_id!: string
		replayed!:  bool
	}
}

#Address: {
	name!:        strings.MinRunes(1) & strings.MaxRunes(100) @pii()
	line1!:       strings.MinRunes(1) & strings.MaxRunes(200) @pii()
	line2?:       strings.MaxRunes(200)
	city!:        strings.MinRunes(1) & strings.MaxRunes(100)
	postal_code!: strings.MinRunes(3) & strings.MaxRunes(10)
	country!:     "US" | "CA" | "GB" | "DE" | "FR"
}

#Item: {
	sku!:              =~"^SKU-[A-Z0-9]{8}$"
	name!:             strings.MinRunes(1) & strings.MaxRunes(120)
	quantity:          *1 | int & >=1 & <=999
	unit_price_cents!: int & >=0 & <=10000000
	category!:         "book" | "home" | "toy" | "food" | "other"
}

// Add up an order.
tools: quote_order: {
	effect: "read"
	input: {
		order_id!: #OrderID
		currency!: "USD" | "EUR" | "GBP"
		priority:  *"standard" | "express" | "overnight"
		gift:      *false | bool
		notes?:    strings.MaxRunes(1000)
		address!:  #Address
		items!: [...#Item] & list.MinItems(1) & list.MaxItems(1000)
	}
	output: {
		order_id!:    string
		priority!:    string
		item_count!:  int
		total_cents!: int
	}
}

#Shape: {kind!: "circle", radius!: number & >0} | {kind!: "label", text!: strings.MaxRunes(100000)}

#Drawing: {
	shapes?: [...#Shape]
	points?: [...number & >=-1000 & <=1000]
	counts?: [string]: int & >=0
	scripts?: [...string]
	pixels?: [...[...int & >=0 & <=255]]
	layers?: [...{name!: string, visible!: bool, origin!: {x!: int, y!: int}}]
}

// Send a drawing back: unions, floats, maps and long text, in both directions.
tools: echo_drawing: {
	effect: "read"
	input:  #Drawing
	output: #Drawing
}

// Count readings: rows with a float, an optional integer and a short string each.
tools: count_readings: {
	effect: "read"
	input: readings!: [...{value!: number, samples?: int & >=1, place!: strings.MaxRunes(40)}]
	output: count!: int
}

#Task: {title!: string, done?: bool, parts?: [...#Task]}

#Plan: {
	events?: [...{title!: string, starts!: time.Time, minutes!: int & >=1, room!: string | null}]
	tasks?: [...#Task]
	teams?: [string]: [...string]
}

// Send a plan back: times, nulls, a tree and a map of lists, in both directions.
tools: echo_plan: {
	effect: "read"
	input:  #Plan
	output: #Plan
}

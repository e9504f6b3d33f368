package main

import (
	"cmp"
	"regexp"
	"slices"
	"time"
	"unicode/utf8"
)

// The tools as one writes them without a generator: tagged structs, checks by
// hand and handlers. Sonic uses all of it; the MCP SDK checks by schema instead.
// A required field whose zero is valid is a pointer, so that its absence shows.

var (
	orderIDPattern = regexp.MustCompile(`^ord_[a-z0-9]{12}$`)
	skuPattern     = regexp.MustCompile(`^SKU-[A-Z0-9]{8}$`)
)

func hasLength(s string, least, most int) bool {
	n := utf8.RuneCountInString(s)
	return least <= n && n <= most
}

func isOneOf(s string, values ...string) bool { return slices.Contains(values, s) }

type refund struct {
	OrderID        string  `json:"order_id"`
	AmountCents    int64   `json:"amount_cents"`
	IdempotencyKey *string `json:"idempotency_key"`
	Reason         string  `json:"reason"`
}

type refundQuote struct {
	Status   string `json:"status"`
	RefundID string `json:"refund_id"`
	Replayed bool   `json:"replayed"`
}

func (r *refund) valid() bool {
	return orderIDPattern.MatchString(r.OrderID) && r.AmountCents >= 1 && r.IdempotencyKey != nil && hasLength(r.Reason, 0, 500)
}

func (r *refund) quote() refundQuote { return refundQuote{Status: "ok", RefundID: *r.IdempotencyKey} }

type order struct {
	OrderID  string `json:"order_id"`
	Currency string `json:"currency"`
	Priority string `json:"priority"`
	Gift     bool   `json:"gift"`
	Notes    string `json:"notes"`
	Address  struct {
		Name       string `json:"name"`
		Line1      string `json:"line1"`
		Line2      string `json:"line2"`
		City       string `json:"city"`
		PostalCode string `json:"postal_code"`
		Country    string `json:"country"`
	} `json:"address"`
	Items []item `json:"items"`
}

type item struct {
	SKU            string `json:"sku"`
	Name           string `json:"name"`
	Quantity       *int64 `json:"quantity"`
	UnitPriceCents *int64 `json:"unit_price_cents"`
	Category       string `json:"category"`
}

type orderQuote struct {
	OrderID    string `json:"order_id"`
	Priority   string `json:"priority"`
	ItemCount  int64  `json:"item_count"`
	TotalCents int64  `json:"total_cents"`
}

func (o *order) valid() bool {
	a := &o.Address
	for i := range o.Items {
		if !o.Items[i].valid() {
			return false
		}
	}
	return orderIDPattern.MatchString(o.OrderID) && isOneOf(o.Currency, "USD", "EUR", "GBP") &&
		isOneOf(o.Priority, "", "standard", "express", "overnight") && hasLength(o.Notes, 0, 1000) &&
		hasLength(a.Name, 1, 100) && hasLength(a.Line1, 1, 200) && hasLength(a.Line2, 0, 200) && hasLength(a.City, 1, 100) &&
		hasLength(a.PostalCode, 3, 10) && isOneOf(a.Country, "US", "CA", "GB", "DE", "FR") && len(o.Items) >= 1 && len(o.Items) <= 1000
}

func (i *item) valid() bool {
	return skuPattern.MatchString(i.SKU) && hasLength(i.Name, 1, 120) && i.quantity() >= 1 && i.quantity() <= 999 &&
		i.UnitPriceCents != nil && *i.UnitPriceCents >= 0 && *i.UnitPriceCents <= 10000000 &&
		isOneOf(i.Category, "book", "home", "toy", "food", "other")
}

func (i *item) quantity() int64 {
	if i.Quantity == nil {
		return 1
	}
	return *i.Quantity
}

func (o *order) quote() orderQuote {
	out := orderQuote{OrderID: o.OrderID, Priority: cmp.Or(o.Priority, "standard"), ItemCount: int64(len(o.Items))}
	for i := range o.Items {
		out.TotalCents += o.Items[i].quantity() * *o.Items[i].UnitPriceCents
	}
	return out
}

type drawing struct {
	Shapes  []shape          `json:"shapes,omitempty"`
	Points  []float64        `json:"points,omitempty"`
	Counts  map[string]int64 `json:"counts,omitempty"`
	Scripts []string         `json:"scripts,omitempty"`
	Pixels  [][]int64        `json:"pixels,omitempty"`
	Layers  []layer          `json:"layers,omitempty"`
}

type layer struct {
	Name    *string `json:"name"`
	Visible *bool   `json:"visible"`
	Origin  struct {
		X *int64 `json:"x"`
		Y *int64 `json:"y"`
	} `json:"origin"`
}

func (l layer) valid() bool {
	return l.Name != nil && l.Visible != nil && l.Origin.X != nil && l.Origin.Y != nil
}

type shape struct {
	Kind   string   `json:"kind"`
	Radius *float64 `json:"radius,omitempty"`
	Text   *string  `json:"text,omitempty"`
}

func (d *drawing) valid() bool {
	for _, count := range d.Counts {
		if count < 0 {
			return false
		}
	}
	for _, row := range d.Pixels {
		if slices.ContainsFunc(row, func(p int64) bool { return p < 0 || p > 255 }) {
			return false
		}
	}
	return !slices.ContainsFunc(d.Points, func(p float64) bool { return p < -1000 || p > 1000 }) &&
		!slices.ContainsFunc(d.Shapes, func(s shape) bool { return !s.valid() }) &&
		!slices.ContainsFunc(d.Layers, func(l layer) bool { return !l.valid() })
}

func (s shape) valid() bool {
	return s.Kind == "circle" && s.Text == nil && s.Radius != nil && *s.Radius > 0 ||
		s.Kind == "label" && s.Radius == nil && s.Text != nil && hasLength(*s.Text, 0, 100000)
}

func (d *drawing) echo() drawing { return *d }

type readings struct {
	Readings []reading `json:"readings"`
}

type reading struct {
	Value   *float64 `json:"value"`
	Samples *int64   `json:"samples"`
	Place   *string  `json:"place"`
}

func (r *readings) valid() bool {
	return r.Readings != nil && !slices.ContainsFunc(r.Readings, func(r reading) bool {
		return r.Value == nil || r.Samples != nil && *r.Samples < 1 || r.Place == nil || !hasLength(*r.Place, 0, 40)
	})
}

type count struct {
	Count int `json:"count"`
}

func (r *readings) count() count { return count{len(r.Readings)} }

type plan struct {
	Events []event             `json:"events,omitempty"`
	Tasks  []task              `json:"tasks,omitempty"`
	Teams  map[string][]string `json:"teams,omitempty"`
}

type event struct {
	Title   *string    `json:"title"`
	Starts  *time.Time `json:"starts"`
	Minutes int64      `json:"minutes"`
	Room    *string    `json:"room"`
}

type task struct {
	Title *string `json:"title"`
	Done  *bool   `json:"done,omitempty"`
	Parts []task  `json:"parts,omitempty"`
}

func (p *plan) valid() bool {
	return validTasks(p.Tasks) && !slices.ContainsFunc(p.Events, func(e event) bool { return e.Title == nil || e.Starts == nil || e.Minutes < 1 })
}

func validTasks(tasks []task) bool {
	return !slices.ContainsFunc(tasks, func(t task) bool { return t.Title == nil || !validTasks(t.Parts) })
}

func (p *plan) echo() plan { return *p }

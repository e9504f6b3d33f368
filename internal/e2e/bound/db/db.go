// Package db stands for the types that a team already has, such as sqlc writes.
package db

import (
	"database/sql"
	"encoding/json"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/shopspring/decimal"
)

// A Status is where an order stands.
type Status string

// Audited is embedded in each row.
type Audited struct{ CreatedAt time.Time }

// An Order is a row with more columns than the tools declare.
type Order struct {
	Audited
	ID        uuid.UUID
	Status    Status
	Total     decimal.Decimal `json:"total_amount"`
	Lines     []Line
	Note      pgtype.Text
	Coupon    sql.NullString
	ShippedAt pgtype.Timestamptz
	Parent    *Order
	Priority  int
	Labels    map[string]uuid.UUID
	Payload   json.RawMessage
	Margin    decimal.Decimal
}

// A Line is one item of an Order.
type Line struct {
	Sku      string
	Quantity int32
}

// A Secret never shows itself.
type Secret struct{ text string }

// UnmarshalText keeps the text.
func (s *Secret) UnmarshalText(text []byte) error {
	s.text = string(text)
	return nil
}

// MarshalText hides it.
func (Secret) MarshalText() ([]byte, error) { return []byte("****"), nil }

// Purge has no pointer with which to tell 0 from nothing.
type Purge struct {
	KeepDays int
	Reason   sql.NullString
	Fee      decimal.NullDecimal
	Refund   *decimal.Decimal
	Password Secret
}

// An Invoice has columns whose types spell their values in their own ways.
type Invoice struct {
	Due    time.Time
	Paid   sql.NullTime
	Sent   pgtype.Timestamptz
	Seen   pgtype.Timestamp
	Rate   pgtype.Numeric
	Share  *float32
	Amount decimal.Decimal
}

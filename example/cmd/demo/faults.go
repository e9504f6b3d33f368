package main

import (
	"context"
	"errors"
	"io"

	"github.com/toolgen-dev/toolgen/example/desk"
)

// unreliable is the desk, with faults that the story brings on.
type unreliable struct {
	*desk.Desk
	out            io.Writer
	busyFor        int // searches
	dropNextAnswer bool
}

func (u *unreliable) SearchCustomerRecords(ctx context.Context, in desk.SearchCustomerRecordsInput) (desk.SearchCustomerRecordsOutput, error) {
	if u.busyFor > 0 {
		u.busyFor--
		say(u.out, "fault", "the database is busy")
		return desk.SearchCustomerRecordsOutput{}, desk.ServiceUnavailableError{}
	}
	return u.Desk.SearchCustomerRecords(ctx, in)
}

func (u *unreliable) IssueRefund(ctx context.Context, in desk.IssueRefundInput) (desk.IssueRefundOutput, error) {
	out, err := u.Desk.IssueRefund(ctx, in)
	return out, u.answer(err)
}

func (u *unreliable) DeleteCustomerRecord(ctx context.Context, in desk.DeleteCustomerRecordInput) (desk.DeleteCustomerRecordOutput, error) {
	out, err := u.Desk.DeleteCustomerRecord(ctx, in)
	return out, u.answer(err)
}

func (u *unreliable) answer(err error) error {
	if !u.dropNextAnswer {
		return err
	}
	u.dropNextAnswer = false
	say(u.out, "fault", "the connection drops just after the commit")
	return errors.New("connection reset")
}

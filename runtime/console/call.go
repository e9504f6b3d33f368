package console

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/display"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

const maxFormBytes = 4 << 20

var errStale = errors.New("the call has changed since you opened it; this is how it stands now")

type callPage struct {
	screen
	Record              store.Record
	MayReveal, Revealed bool
	Form                url.Values // what was typed, after a refusal
}

// Outcome says what became of a call that waits no longer.
func (p *callPage) Outcome() string {
	if p.Record.Past && p.Record.State == store.Approved {
		return "It was approved. That approval has since been used, or has expired."
	}
	words := display.StateOf(p.Record.State)
	return strings.TrimSpace(words.Statement + " " + words.Consequence)
}

// MasksPreview reports whether a part of the preview is hidden.
func (p *callPage) MasksPreview() bool {
	return !p.Revealed && strings.Contains(p.Record.Preview, "[pii")
}

// OwnCall reports whether the user would be approving what they may not.
func (p *callPage) OwnCall() bool {
	return p.Record.ByOther && strings.EqualFold(p.Record.Tenant, p.User)
}

// Shown stands for the call as the page shows it. A decision counts only if the
// call is still the same.
func (p *callPage) Shown() string {
	r := &p.Record
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %d", r.ID, r.Attempt, r.State, r.Started.UnixNano())))
}

// lookUp returns the page of the call in the address, or else answers the request.
func (c *console) lookUp(w http.ResponseWriter, r *http.Request) (*callPage, bool) {
	record, err := c.reg.Lookup(r.Context(), r.URL.Query().Get("id"))
	if err != nil {
		page, status := c.screen(r, "", "No such call"), http.StatusNotFound
		page.Problem = "The store has no call with this id. It may have expired."
		if !errors.Is(err, store.ErrNotFound) {
			page.Title, page.Problem, status = "The call cannot be shown", storeFailed(err), http.StatusServiceUnavailable
		}
		render(w, status, "problem.html", page)
		return nil, false
	}
	mayReveal := record.Sealed && c.MayReveal != nil && c.MayReveal(r)
	return &callPage{screen: c.screen(r, "", record.Tool), Record: record, MayReveal: mayReveal}, true
}

func (c *console) showCall(w http.ResponseWriter, r *http.Request) {
	if page, ok := c.lookUp(w, r); ok {
		render(w, http.StatusOK, "call.html", page)
	}
}

func (c *console) act(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	if err := r.ParseForm(); err != nil {
		http.Error(w, "The form could not be read: "+err.Error(), http.StatusBadRequest)
		return
	}
	page, ok := c.lookUp(w, r)
	if !ok {
		return
	}
	switch err := c.do(r, page); {
	case err != nil:
		c.refuse(w, r, err)
	case page.Revealed:
		render(w, http.StatusOK, "call.html", page)
	default:
		// http.Redirect would make the address absolute, without the mount's prefix.
		w.Header().Set("Location", "call?"+url.Values{"id": {page.Record.ID}}.Encode())
		w.WriteHeader(http.StatusSeeOther)
	}
}

func (c *console) do(r *http.Request, page *callPage) error {
	ctx, form, id := r.Context(), r.PostForm, page.Record.ID
	if form.Get("shown") != page.Shown() {
		return errStale
	}
	reason := strings.TrimSpace(form.Get("reason"))
	settle := func(outcome runtime.Outcome) error {
		return c.reg.Settle(ctx, id, page.User, outcome.Because(reason).On(page.Record))
	}
	switch action := form.Get("do"); {
	case action == "approve":
		return c.reg.Decide(ctx, id, runtime.Approved(page.User))
	case action == "happened":
		outcome, err := c.happened(page.Record.Tool, form.Get("result"))
		if err != nil {
			return err
		}
		return settle(outcome)
	case action == "reveal" && page.MayReveal:
		return c.reveal(r, page)
	case action != "deny" && action != "not-happened":
		return fmt.Errorf("you cannot %q this call", action)
	case reason == "":
		return errors.New("it needs a reason")
	case action == "not-happened":
		return settle(runtime.NotHappened())
	case page.Record.State == store.Approved:
		return c.reg.Deny(ctx, id, page.User, reason)
	default:
		return c.reg.Decide(ctx, id, runtime.Denied(page.User, reason))
	}
}

func (c *console) happened(tool, result string) (runtime.Outcome, error) {
	if strings.TrimSpace(result) == "" {
		return runtime.Happened(nil), nil
	}
	var output json.RawMessage
	if err := json.Unmarshal([]byte(result), &output); err != nil {
		return runtime.Outcome{}, fmt.Errorf("the result is not JSON: %w", err)
	}
	if c.CheckResult == nil {
		return runtime.Happened(output), nil
	}
	return runtime.Happened(output), c.CheckResult(tool, output)
}

func (c *console) reveal(r *http.Request, page *callPage) error {
	whole, err := c.reg.Reveal(r.Context(), page.Record.ID, page.User)
	if err != nil {
		return err
	}
	page.Record.Arguments, page.Record.Preview, page.Revealed = whole.Arguments, cmp.Or(whole.Preview, page.Record.Preview), true
	return nil
}

// refuse shows the call as it stands now, which names whoever decided it first.
func (c *console) refuse(w http.ResponseWriter, r *http.Request, cause error) {
	page, ok := c.lookUp(w, r)
	if !ok {
		return
	}
	if r.PostForm.Get("shown") != page.Shown() {
		cause = errStale
	}
	page.Problem, page.Form = "That was not accepted: "+strings.TrimPrefix(cause.Error(), page.Record.ID+": ")+".", r.PostForm
	render(w, http.StatusConflict, "call.html", page)
}

package display

// A State is the words for one state of a stored call.
type State struct {
	Name        string // for a table or a badge
	Statement   string // what became of the call, if it waits no longer
	Consequence string // of the decision that led here
}

var states = map[string]State{
	"pending":   {Name: "needs approval"},
	"unknown":   {Name: "outcome unknown"},
	"revealed":  {Name: "personal values shown"},
	"running":   {"running", "It is running.", ""},
	"approved":  {"approved", "Approved.", "It runs once, when it is next sent."},
	"denied":    {"denied", "Denied.", "It will not run."},
	"spent":     {"approved and run", "It was approved, and has run.", ""},
	"succeeded": {"happened", "It happened.", "A resend is replayed."},
	"released":  {"not happened", "It did not happen.", "A resend runs."},
}

// StateOf returns the words for a store's state, which the console and the commands share.
func StateOf[Name ~string](name Name) State {
	if state, ok := states[string(name)]; ok {
		return state
	}
	return State{Name: string(name)}
}

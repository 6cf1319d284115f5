package wire

import (
	"time"

	"gatepost/workspace/display"
)

// The methods about what agents changed, with their parameters and results.
const (
	MethodChanges      = "gatepost/changes"      // ChangeSelector -> Changes
	MethodChangeDiff   = "gatepost/changeDiff"   // ChangeSelector -> ChangeDiff
	MethodUndo         = "gatepost/undo"         // UndoRequest -> UndoResult
	MethodRedo         = "gatepost/redo"         // UndoRequest -> UndoResult
	MethodMarkReviewed = "gatepost/markReviewed" // ChangeSelector -> null
	// Without MethodFinished, a call ends when its session makes another a minute or more later.
	MethodFinished = "gatepost/finished" // a call that gatepost/authorize allowed -> null
	// MethodDidChangeChanges is a notification from the server, without parameters.
	MethodDidChangeChanges = "gatepost/didChangeChanges"
)

// The values of ChangeSelector.Span.
const (
	SpanCall       = "call"
	SpanTurn       = "turn"
	SpanSession    = "session"
	SpanUnreviewed = "unreviewed" // the last day's changes that nobody marked as reviewed, as the files are now
)

// ChangeSelector picks changes.
type ChangeSelector struct {
	// ID is that of a call, or its start. Empty means the last that is not undone.
	ID string `json:"id,omitempty"`
	// Span widens the call to its turn or session. Empty means SpanCall.
	Span string `json:"span,omitempty"`
	// Paths, as file URIs or absolute paths, keep it to those files and folders.
	Paths []string `json:"paths,omitempty"`
	// Limit is how many of the newest calls MethodChanges lists: 100 if zero, and all if negative.
	Limit int `json:"limit,omitzero"`
}

// Changes is the timeline. Each of its lists has the oldest first.
type Changes struct {
	Sessions []ChangedSession `json:"sessions"`
	// Older counts the calls that the limit left out.
	Older    int      `json:"older,omitzero"`
	Problems []string `json:"problems,omitempty"`
}

// ChangedSession holds what one session changed in one checkout. The user's own
// commands, undos and redos form one without a Session.
type ChangedSession struct {
	// ID is that of one of its calls, for a ChangeSelector with SpanSession.
	ID      string        `json:"id"`
	Session string        `json:"session"`
	Agent   string        `json:"agent"`
	Label   string        `json:"label"`
	Root    string        `json:"root"`
	Turns   []ChangedTurn `json:"turns"`
}

// ChangedTurn holds the calls that followed one message of the user's.
type ChangedTurn struct {
	// ID is that of one of its calls, for a ChangeSelector with SpanTurn.
	ID    string        `json:"id"`
	Label string        `json:"label"`
	Calls []ChangedCall `json:"calls"`
}

// ChangedCall is one call that changed something, or an undo or redo.
type ChangedCall struct {
	ID      string       `json:"id"`
	Time    time.Time    `json:"time"`
	Tool    string       `json:"tool"`
	Subject display.Text `json:"subject"`
	// Summary is such as "3 files +12 −4, undone".
	Summary string `json:"summary"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Undone  bool   `json:"undone"`
	// Unfinished is set if nobody has reported its end, so that it may hold other people's changes.
	Unfinished bool          `json:"unfinished,omitzero"`
	Files      []ChangedFile `json:"files"`
	// MoreFiles counts those that Files, Added and Removed leave out.
	MoreFiles int `json:"moreFiles,omitzero"`
	// Git describes the changes to branches, the stash and the index.
	Git []string `json:"git,omitempty"`
	// NotCovered describes what was not saved.
	NotCovered []string `json:"notCovered,omitempty"`
}

// ChangedFile is what a call did to one file, link or empty folder.
type ChangedFile struct {
	Path     string `json:"path"`
	URI      string `json:"uri"`
	Change   string `json:"change"` // create, edit or delete
	Added    int    `json:"added"`
	Removed  int    `json:"removed"`
	Undone   bool   `json:"undone,omitzero"`
	Reviewed bool   `json:"reviewed,omitzero"`
}

// ChangeDiff shows some changes. With SpanUnreviewed, each After is the file as it is on disk.
type ChangeDiff struct {
	Files     []Diff   `json:"files"`
	MoreFiles int      `json:"moreFiles,omitzero"`
	Git       []string `json:"git,omitempty"`
	// Token, in an UndoRequest with the same selector, refuses it if the diff is another by then.
	Token string `json:"token"`
}

// UndoRequest asks to take changes back. For a redo, ID is that of an undo.
type UndoRequest struct {
	ChangeSelector
	// Hunk keeps it to one of the Hunks of the ChangeDiff, which must have one file.
	Hunk *int `json:"hunk,omitzero"`
	// DryRun only says what would be done.
	DryRun bool `json:"dryRun,omitzero"`
	// Token is that of a dry run's result, or with Hunk that of the ChangeDiff.
	Token string `json:"token,omitempty"`
}

// UndoResult says what an undo or redo did, or would do.
type UndoResult struct {
	// Title names what is taken back.
	Title string `json:"title"`
	// Steps, Left and NotCovered have a line for each thing. Left are the changes that stay, with the reason.
	Steps      []string `json:"steps"`
	Left       []string `json:"left"`
	NotCovered []string `json:"notCovered"`
	Token      string   `json:"token"`
	// Done is set once something was taken back, and Message sums that up.
	Done    bool   `json:"done"`
	Message string `json:"message"`
}

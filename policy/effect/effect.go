// Package effect is the vocabulary between the code that understands calls and
// the code that judges them: what a call would do, whatever tool it came from.
package effect

// Part is one step of a call: a simple command of a shell line, or the whole
// call of another tool.
type Part struct {
	Start, End int // byte offsets in the call's command
	// Argv is the unquoted, unwrapped command, and empty for other parts.
	Argv []string
	// Unknown is true when some word of Argv stands for a value that cannot be known.
	Unknown bool
	Dir     string // the logical directory it runs in; empty if unknown
	Effects []Effect
}

// Op is what an effect does.
type Op uint8

// The operations.
const (
	Note   Op = iota // something other than file access, named by Kind
	List             // looks at names and metadata
	Read             // reads contents
	Load             // loads project code or configuration for a check
	Run              // runs a file
	Write            // creates or changes
	Delete           // removes
)

// Effect is one thing that a part would do.
type Effect struct {
	Op   Op
	Kind Kind   // for Note
	Path string // absolute and logical
	Real string // Path with every link resolved
	// Content is the text that a Write puts there, when the call spells it out.
	Content *string
	Append  bool
}

// Package settings reads, merges and edits Gatepost's settings files. It
// returns rules as data with positions, and leaves their meaning to policy.
package settings

import (
	"fmt"
	"time"
)

// Snapshot is what is in force for one root. It is never changed once made.
// Whatever a project file loosens is absent until the user has accepted it.
type Snapshot struct {
	Values
	// Layers holds the rule tables: managed, user, project, saved. Kinds
	// without a file are left out; project and saved layers can repeat.
	Layers []Layer
	// Caps are mode names that may only narrow: every layer's maxMode, and an
	// unaccepted project's defaultPermission.
	Caps []string
	// Locked lists the dotted keys that only the managed file sets.
	Locked []string
	// Problems lists what is wrong in the files, and what was ignored.
	Problems []Problem
	// Pending lists the project files whose loosening awaits acceptance.
	Pending []Pending

	origins []origin
	// probes repeat what the merge asked of the disk; each reports that the answer holds.
	probes []func() bool
}

// Values are the merged plain settings, with defaults filled in.
type Values struct {
	DefaultPermission string // a mode or profile name, as written
	PermissionAllow   []string
	Presets           []string
	AutoApproveGlobs  []string
	// Both lists of directories hold real absolute paths, never the filesystem's root.
	AdditionalDirectories []string
	ReadableDirectories   []string
	Secrets               Secrets
	// BlockDomains joins every layer's list. Allow lists are in each Layer.
	BlockDomains []string

	GrantScope          string // "session" or "turn"
	ApprovalTimeout     time.Duration
	NotifyCommand       string
	DesktopAlerts       bool
	EngineSafetyPrompts bool
	Experimental        Experimental
	Log                 Log
	Undo                Undo

	// Instructions come from the user or the administrator, and may be URLs.
	Instructions []string
	// ProjectInstructions come from the project file. They are as written:
	// whoever loads them keeps them inside the project and fetches none.
	ProjectInstructions  []string
	InstructionFallbacks []string
	ProjectRootMarkers   []string
	NoContextFiles       bool // leave all instruction files out
	ForeignResources     bool

	Sandbox            Sandbox
	SandboxExempt      []string
	SmartSandboxTrust  bool
	ShellEnvironment   *ShellEnvironment // nil inherits everything
	ShellCommandPrefix string
	LoginShell         bool
	Reviewer           *Reviewer // nil when none is configured
	Proxy              Proxy
}

// Secrets adds to the built-in secret files, and names words to redact.
type Secrets struct{ Files, Words []string }

// Experimental holds the keys under "experimental".
type Experimental struct {
	ContinueLoopOnDeny bool
	PrimaryTools       []string
}

// Log says how much of the decision log is kept.
type Log struct{ RetentionDays, MaxMiB int }

// Undo says what is saved before calls, and for how long.
type Undo struct {
	Enabled                           bool
	MaxFileMiB, MaxMiB, RetentionDays int
}

// Sandbox selects the OS sandbox.
type Sandbox struct {
	Mode    string // "off", "read-only" or "workspace-write"
	Network string // "on" or "off"
}

// ShellEnvironment filters the environment of commands.
type ShellEnvironment struct {
	Inherit              string // "all", "core" or "none"
	IncludeOnly, Exclude []string
	KeepSecrets          bool
	Set                  map[string]string
}

// Reviewer names the model that reviews asks.
type Reviewer struct {
	Provider  string // "openai" or "anthropic"
	URL       string // empty for the provider's own
	Model     string // never empty
	APIKeyEnv string // the variable that holds the key; may be empty
}

// Proxy applies to every request that Gatepost itself makes.
type Proxy struct {
	URL     string
	NoProxy []string
	CAFile  string // ~ is expanded
}

// Default returns the settings of a user who has written none.
func Default() *Snapshot {
	return &Snapshot{Values: Values{
		DefaultPermission:  "reversible",
		GrantScope:         "session",
		ApprovalTimeout:    10 * time.Minute,
		DesktopAlerts:      true,
		Log:                Log{RetentionDays: 90, MaxMiB: 100},
		Undo:               Undo{Enabled: true, MaxFileMiB: 100, MaxMiB: 2048, RetentionDays: 14},
		ProjectRootMarkers: []string{".git"},
		ForeignResources:   true,
		Sandbox:            Sandbox{Mode: "off", Network: "off"},
	}}
}

// Kind says who wrote a layer.
type Kind string

// The kinds of layer. Saved is projectConfig.<root> in the user's file.
const (
	Managed Kind = "managed"
	User    Kind = "user"
	Project Kind = "project"
	Saved   Kind = "saved"
)

// Layer holds the rule tables of one file, each in file order.
type Layer struct {
	Kind       Kind
	File       string
	Permission []Entry
	Rules      []Rule
	// Tools has the Pattern "*" and the Action "deny" for false, "" for true.
	Tools    []Entry
	Profiles map[string][]Entry
	// AllowDomains, unless empty, restricts whatever the other layers allow.
	AllowDomains []string
	// Broken is set when something that restricts could not be read. Whatever
	// the layer might have denied must then ask.
	Broken *Problem
}

// Entry is one row of a flattened permission table. A shorthand stands for
// the Tool "*" or the Pattern "*".
type Entry struct {
	Tool, Pattern string
	// Action is as written, even if misspelt; "?" if it is not text; and ""
	// for no opinion, which still hides the table's earlier matches.
	Action string
	Line   int
}

// Rule is one entry of "rules".
type Rule struct {
	Tool          string   `json:"tool"`
	Action        string   `json:"action"`
	Command       string   `json:"command,omitempty"`
	CommandPrefix []string `json:"commandPrefix,omitempty"`
	Program       string   `json:"program,omitempty"`
	Subcommand    string   `json:"subcommand,omitempty"`
	PathGlob      string   `json:"pathGlob,omitempty"`
	// Pattern is a pattern as in a permission table.
	Pattern string   `json:"pattern,omitempty"`
	Reason  string   `json:"reason,omitempty"`
	Clears  []string `json:"clears,omitempty"`
	Answer
	// Imported marks a rule that was written for another tool, which sees less of a command.
	Imported bool `json:"imported,omitzero"`
	Line     int  `json:"-"`
	// Unreadable marks a rule with an unknown key or a value of the wrong
	// type. The other fields hold what could be read.
	Unreadable bool `json:"-"`
}

// Problem is a fault in a file. It names keys and never shows a value.
type Problem struct {
	File string `json:"file"`
	// Line and Column count from 1, Column in UTF-16 units; 0 is unknown.
	Line    int    `json:"line,omitzero"`
	Column  int    `json:"column,omitzero"`
	Key     string `json:"key,omitempty"`
	Message string `json:"message"` // a whole sentence without its full stop
	// Warning is set when the rest of the file applies as usual.
	Warning bool `json:"warning,omitzero"`
}

// String gives "file:line: message".
func (p Problem) String() string {
	if p.Line == 0 {
		return p.File + ": " + p.Message
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
}

// Pending is project content that loosens the gate and has not been accepted.
type Pending struct {
	File string `json:"file"`
	// Name tells kinds of content apart within a root, such as "settings".
	Name string `json:"name"`
	// Old is the text last accepted under that name, if any; New awaits acceptance.
	Old string `json:"old"`
	New string `json:"new"`
}

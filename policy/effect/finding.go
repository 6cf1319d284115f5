package effect

// Risk grades a finding.
type Risk string

// The risks, from least to most severe.
const (
	Low       Risk = "low"
	Uncertain Risk = "uncertain"
	High      Risk = "high"
	Fatal     Risk = "forbidden"
)

// Rank orders risks: higher is more severe.
func (r Risk) Rank() int {
	switch r {
	case Low:
		return 0
	case Uncertain:
		return 1
	case Fatal:
		return 3
	}
	return 2
}

// Kind names a kind of finding. The names appear in decisions, in the catalog
// and in the `clears` list of a saved rule.
type Kind string

// The kinds of finding; docs/verdicts.md says what each fires on.
const (
	Reads             Kind = "read"
	EditInProject     Kind = "edit-in-project"
	ProjectCheck      Kind = "project-check"
	Sandboxed         Kind = "sandboxed"
	UnlistedCommand   Kind = "unlisted-command"
	ShellExpansion    Kind = "shell-expansion"
	UnclearTarget     Kind = "unclear-target"
	UnknownTool       Kind = "unknown-tool"
	ChangesRepository Kind = "changes-repository"
	Destructive       Kind = "destructive"
	Network           Kind = "network"
	OutsideProject    Kind = "outside-project"
	RunsProgram       Kind = "runs-program"
	GitInternals      Kind = "git-internals"
	AgentConfig       Kind = "agent-config"
	Autonomy          Kind = "autonomy"
	SecretsFile       Kind = "secrets-file"
	SelfProtection    Kind = "self-protection"
	Forbidden         Kind = "forbidden"
)

// Risk grades the kind. It is empty for a name that is no kind of finding.
func (k Kind) Risk() Risk {
	switch k {
	case Reads, EditInProject, ProjectCheck, Sandboxed:
		return Low
	case UnlistedCommand, ShellExpansion, UnclearTarget, UnknownTool, ChangesRepository:
		return Uncertain
	case Destructive, Network, OutsideProject, RunsProgram, GitInternals, AgentConfig, Autonomy, SecretsFile:
		return High
	case SelfProtection, Forbidden:
		return Fatal
	}
	return ""
}

// Deed says what a command with this finding does, to follow its name in a sentence.
func (k Kind) Deed() string {
	switch k {
	case ProjectCheck:
		return "is one of the project's checks"
	case EditInProject:
		return "edits the project"
	case UnknownTool:
		return "is a tool whose actions cannot be seen"
	case ChangesRepository:
		return "changes the local repository"
	case Destructive:
		return "can destroy something that is hard to get back"
	case Network:
		return "uses the network"
	case OutsideProject:
		return "reaches outside the project"
	case RunsProgram:
		return "launches another program"
	case GitInternals:
		return "changes git's own configuration"
	case AgentConfig:
		return "changes files that lead to running code"
	case Autonomy:
		return "starts work that goes on by itself"
	case SecretsFile:
		return "can print or change credentials"
	case SelfProtection:
		return "would change what Gatepost lets agents do"
	case Forbidden:
		return "would wreck the machine"
	default:
		return "does things that cannot be seen from the command"
	}
}

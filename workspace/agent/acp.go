package agent

// ACP says what is particular to an agent under the Agent Client Protocol. The
// zero value suits one that Gatepost knows nothing about.
type ACP struct {
	// Module is its npm package. With one of Switches, which select the protocol,
	// it identifies the agent in a command line.
	Module   string
	Switches []string

	// At most one of the next three is set. Each is a way to make one run of the
	// agent put its reads to the gate.

	// Policy is for an agent whose tool hooks do not fire under the protocol, so
	// that it reads unredacted. It is handed rules with its --policy option.
	Policy func(home string) PolicyPlaces
	// PluginFolder is set if its --plugin-dir option takes a folder with hooks.
	PluginFolder bool
	// SettingsVariable holds JSON that it lays over its settings, whose "plugin" list takes a script.
	SettingsVariable string

	// MetaKey is the member of a call's _meta in which it names an MCP server and tool.
	MetaKey string
	// InputInTitles is set if it sends no input, so that a call is read from what it shows.
	InputInTitles bool
	// InputInUpdates is set if a call's first title is the tool's name, and only
	// the update that starts the call has its whole input.
	InputInUpdates bool
	// AsksToLeaveSandbox is set if it asks about a command only when that is to
	// run outside its sandbox.
	AsksToLeaveSandbox bool
	// AsksByRule is set if it asks about ordinary calls only where a rule of its user's says so.
	AsksByRule bool
	// CustomModesAsk is set if it still asks in the modes that its user defines.
	CustomModesAsk bool
}

// TakesHooks reports whether one run of the agent can be handed Gatepost's hooks.
func (a *ACP) TakesHooks() bool { return a.PluginFolder || a.SettingsVariable != "" }

// PolicyPlaces says where an agent with a --policy option keeps its own rules.
type PolicyPlaces struct {
	UserPolicies    string   // the folder that it reads when nothing names another
	Settings        []string // the files that apply in every project
	ProjectSettings string   // relative to a project
	Extensions      string   // has a folder for each extension
	InstallRecord   string   // the file in such a folder that says where a linked extension is
}

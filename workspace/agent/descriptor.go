package agent

// Descriptor says what is particular to one agent.
type Descriptor struct {
	// Title is the name by which people know the agent.
	Title string
	// ParallelHooks is set if the agent runs a call's hooks side by side, so that
	// a second registration meets the first while it waits. What comes later
	// under the same id is then a new call.
	ParallelHooks bool
	// KeepsDirectory is set if its shell stays in the directory where a command ends.
	KeepsDirectory bool
	// FlatRules is set if it applies its own rules only to a flat list of
	// commands, and starts a shell for each line.
	FlatRules bool
}

// Named returns an agent's descriptor. For a name that Gatepost does not know,
// it has that name as its Title and nothing else.
func Named(name string) *Descriptor {
	return &Descriptor{
		Title:          Title(name),
		ParallelHooks:  name == Claude || name == Codex || name == Gemini,
		KeepsDirectory: name == Claude || name == VSCode,
		FlatRules:      name == Codex,
	}
}

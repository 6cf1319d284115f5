package agent

// Others lists the files that agents share, and those of agents that Gatepost has no hook for.
var Others = Files{
	Config:   []string{".agents", ".mendcode", ".packetcode", ".vixl", ".windsurf", ".continue", ".kiro", ".roo"},
	ReadOnly: []string{".mcp.json"},
	Readable: []string{".agents/skills/*"},
}

package wire

// Place names a file or folder by URI or by absolute path. With neither, it
// is the first root.
type Place struct {
	URI  string `json:"uri,omitempty"`
	Path string `json:"path,omitempty"`
}

// Instructions are the instruction files in force at a Place.
type Instructions struct {
	Text     string `json:"text"` // exact, as an agent receives it
	Sources  []Item `json:"sources"`
	Problems []Item `json:"problems"`
}

// Resource is a skill, a command or an agent definition.
type Resource struct {
	Kind string `json:"kind"` // skill, command or agent
	Name string `json:"name"`
	Item
}

// Expand asks for the body of a Resource with its arguments filled in.
type Expand struct {
	Place
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Arguments string `json:"arguments,omitempty"`
}

// Expansion is the result of Expand.
type Expansion struct {
	Text string `json:"text"` // exact, as an agent receives it
}

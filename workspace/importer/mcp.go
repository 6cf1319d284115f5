package importer

import "strings"

// serverTools restricts an MCP server to the tools listed, if any, less those excluded.
func (r *reader) serverTools(server string, listed *[]string, excluded []string) {
	for _, tool := range excluded {
		r.addPattern("mcp", deny, server+":"+tool)
	}
	if listed != nil {
		r.refuseUnlisted("mcp", server+":*", func() {
			for _, tool := range *listed {
				r.addPattern("mcp", ask, server+":"+tool)
			}
		})
	}
}

// joinedMCPName adds a rule for an MCP tool whose name is its server's, an underscore and its own.
// It reports whether one of servers fits; failing that, a restriction covers every split.
func (r *reader) joinedMCPName(action, name string, servers []string) bool {
	var fits []string
	for _, server := range servers {
		if tool, ok := strings.CutPrefix(name, server+"_"); ok {
			fits = append(fits, server+":"+tool)
		} else if name == server+"*" {
			fits = append(fits, server+":*")
		}
	}
	for _, pattern := range fits {
		r.addPattern("mcp", action, pattern)
	}
	if len(fits) == 0 && action != allow && strings.ContainsAny(name, "_*") {
		r.addPattern("mcp", action, strings.ReplaceAll(name, "_", "?"))
	}
	return len(fits) > 0
}

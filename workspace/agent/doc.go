// Package agent describes each coding agent: its folders, logins, hook files and
// abilities. It also installs the hooks, and finds the agents' MCP servers.
//
// All that is particular to an agent is in the file named after it, which
// registers one [Descriptor].
package agent

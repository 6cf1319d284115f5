// Package agent describes each coding agent: its folders, logins, hook files and
// abilities. It also installs the hooks, and finds the agents' MCP servers.
package agent

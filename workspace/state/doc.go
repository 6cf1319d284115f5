// Package state keeps what Gatepost remembers on disk, where hooks, servers and
// the command line all find it: sessions, the decision log, trust in folders and
// MCP servers, accepted content, and which processes are agents. Every JSON file
// among them is a [Versioned].
package state

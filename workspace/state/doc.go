// Package state keeps what Gatepost remembers on disk, where hooks, servers and
// the command line all find it: sessions, the log, trust, and which processes are agents.
package state

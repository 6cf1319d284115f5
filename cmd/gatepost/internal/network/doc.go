// Package network is the way in and out of a sandbox that has a network namespace
// of its own. It works on Linux only.
//
// The namespace holds nothing but loopback, and that alone is what contains the code.
// A seccomp filter reports each connect and listen to this process, which stays outside:
//
//   - A connection that is permitted is led to a relay inside the namespace, and continued
//     from here. So it needs no proxy variable, and works for every program and protocol over TCP.
//   - A listening socket gets a twin on the machine's own loopback.
//
// A call that gets past the filter, or changes its arguments meanwhile, stays in the
// namespace and reaches nothing. No socket of the machine's network ever enters the sandbox.
package network

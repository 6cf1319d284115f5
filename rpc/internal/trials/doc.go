// Package trials tries faults and load on real servers, hooks and clients. It
// holds only tests. GATEPOST_TEST_LONG=1 runs them at full size, and holds them
// to their time limits, which needs an idle machine.
//
// Kills during a save and many processes saving at once are tried where the
// saving is done, in workspace and rpc/session.
package trials

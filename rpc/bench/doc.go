// Package bench times each interface of Gatepost beside its floor: the least
// that any program could spend on the same job. It holds only benchmarks;
// .ci/bench runs them and prints one table.
//
// A case and its floor take turns and the medians are compared, so a ratio
// holds on a busy machine. Every answer is checked, off the clock.
package bench

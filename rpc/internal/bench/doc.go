// Package bench times each interface of Gatepost beside its floor: the least
// that any program could spend on the same job. It holds only benchmarks;
// .ci/bench runs them and prints one table.
//
// A case and its floor take turns and the medians are compared, so a ratio
// holds while the machine's speed varies. It still needs a free core: the
// scheduler interrupts long jobs more than short ones. Every answer is checked.
package bench

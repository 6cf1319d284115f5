// Package display words untrusted text so that it stays text: in a notification,
// a terminal or a shell line.
package display

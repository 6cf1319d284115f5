// Package file is the plumbing for files: resolving paths, reading text however
// it was saved, changing a file atomically, and finding Gatepost's directories.
package file

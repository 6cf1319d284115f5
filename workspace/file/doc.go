// Package file is the plumbing for files: Gatepost's directories, paths resolved
// as the kernel resolves them, text read however it was saved, atomic updates,
// and a watchdog for file systems that hang. It caches nothing, and makes as
// few system calls as the platform allows.
package file

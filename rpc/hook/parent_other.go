//go:build !linux && !darwin

package hook

// interactiveParent cannot tell on this system.
func interactiveParent() []string { return nil }

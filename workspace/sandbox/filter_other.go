//go:build !linux

package sandbox

func tryFilter(string) error { return nil }

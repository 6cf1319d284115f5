package main

import "runtime/debug"

// version is set by the release build.
var version string

// release names this build: its version, or else its commit.
func release() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}

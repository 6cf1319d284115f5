package sandbox

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"gatepost/workspace/file"
	"gatepost/workspace/settings"
)

// Environment applies shellEnvironment to environ, a list of NAME=value.
func Environment(s *settings.Snapshot, environ []string) []string {
	rules := s.ShellEnvironment
	if rules == nil {
		return slices.Clone(environ)
	}
	kept := []string{} // a nil environment would mean this process's own
	for _, entry := range environ {
		name, _, _ := strings.Cut(entry, "=")
		_, replaced := rules.Set[name]
		switch {
		case rules.Inherit == "none", rules.Inherit == "core" && !matches(name, "PATH", "HOME", "USER", "LOGNAME", "SHELL",
			"LANG", "LANGUAGE", "LC_*", "TERM", "TMPDIR", "TEMP", "TMP", "TZ", "SYSTEMROOT", "USERPROFILE", "PATHEXT", "COMSPEC"):
		case len(rules.IncludeOnly) > 0 && !matches(name, rules.IncludeOnly...):
		case !rules.KeepSecrets && matches(name, "*KEY*", "*SECRET*", "*TOKEN*", "*PASSWORD*", "*CREDENTIAL*"):
		case matches(name, rules.Exclude...), replaced:
		default:
			kept = append(kept, entry)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(rules.Set)) {
		kept = append(kept, name+"="+rules.Set[name])
	}
	return kept
}

// matches reports whether name matches one of the globs, in any letter case.
func matches(name string, globs ...string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		ok, _ := path.Match(strings.ToUpper(glob), strings.ToUpper(name))
		return ok
	})
}

// EnvironmentDigest identifies the shell policy and the environment that it makes of
// environ, for policy.Session.Environment. What a shell changes by itself is left out.
func EnvironmentDigest(s *settings.Snapshot, environ []string) string {
	env := slices.DeleteFunc(Environment(s, environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "_" || name == "PWD" || name == "OLDPWD" || name == "SHLVL"
	})
	slices.Sort(env)
	return file.Digest(fmt.Sprintf("%q %v %s", s.ShellCommandPrefix, s.LoginShell, strings.Join(env, "\x00")))[:32]
}

package importer

import (
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"gatepost/workspace/settings"
)

// glob adds a path rule.
func (r *reader) glob(tool, action, glob string) {
	if doublestar.ValidatePattern(glob) {
		r.add(tool, action, settings.Rule{PathGlob: glob})
	} else if r.inexact(action, "its malformed glob") {
		r.addPattern(tool, action, glob[:strings.IndexAny(glob+"[", `[{}\`)]+"*")
	}
}

// ignoreGlob turns a gitignore pattern into a glob. If below is set, the glob
// also covers all that a matching folder holds.
func ignoreGlob(pattern string, below bool) string {
	pattern = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(pattern)
	pattern, folder := strings.CutSuffix(pattern, "/")
	if !strings.Contains(pattern, "/") && pattern != "**" {
		pattern = "**/" + pattern
	}
	pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
	if pattern == "" || pattern == "**" {
		return "**"
	} else if (below || folder) && !strings.HasSuffix(pattern, "/**") {
		pattern += "/**"
	}
	return pattern
}

// literalGlob is the glob that matches only path.
func literalGlob(path string) string {
	return strings.NewReplacer(`*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`).Replace(filepath.ToSlash(path))
}

// host adds a rule for fetches from one host, in which * is a wildcard.
func (r *reader) host(action, host string) {
	host = strings.ToLower(strings.TrimSpace(host))
	if host == "*" {
		r.addPattern("webfetch", action, "*")
	} else {
		r.addPattern("webfetch", action, "*://"+host+"/*")
	}
}

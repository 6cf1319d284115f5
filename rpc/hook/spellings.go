package hook

import (
	"net/url"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unicode"
)

// spellings lists the paths that the agent may take one from its model to mean.
func (t tool) spellings(path string) []string {
	if t.adapter.spellings == nil {
		return []string{path}
	}
	return t.adapter.spellings(t, path)
}

// trimmedSpellings is for an agent that may trim a path.
func trimmedSpellings(_ tool, path string) []string {
	return slices.Compact([]string{path, strings.TrimFunc(path, isScriptSpace)})
}

// isScriptSpace reports what JavaScript's trim removes.
func isScriptSpace(r rune) bool { return r == '\uFEFF' || unicode.IsSpace(r) && r != '\u0085' }

// nodeFilePath returns the path of a file: URL as Node reads it. Its parser also
// trims the text, drops tabs and line ends, and reads \ as /.
func nodeFilePath(uri string) string {
	_, path := splitURI(strings.NewReplacer("\t", "", "\n", "", "\r", "", `\`, "/").Replace(strings.TrimRight(uri, " ")))
	return path
}

// splitURI returns a URI's scheme in lower case and its decoded path, without
// host, query or fragment. For a path, also one with a drive, the scheme is empty.
func splitURI(text string) (scheme, path string) {
	scheme, path, ok := strings.Cut(text, ":")
	if !ok || len(scheme) < 2 || strings.ContainsAny(scheme, `/\?#`) {
		return "", text
	}
	path = path[:strings.IndexAny(path+"#", "?#")]
	if rest, ok := strings.CutPrefix(path, "//"); ok {
		path = rest[strings.Index(rest+"/", "/"):]
	}
	// A malformed escape stays as it is, and does not keep the others from being decoded.
	path = regexp.MustCompile(`%[0-9A-Fa-f]{2}`).ReplaceAllStringFunc(path, func(escape string) string {
		decoded, _ := url.PathUnescape(escape)
		return decoded
	})
	scheme = strings.ToLower(scheme)
	if scheme == "file" && !strings.HasPrefix(path, "/") {
		path = "/" + path
	}
	if runtime.GOOS == "windows" && len(path) > 2 && path[2] == ':' {
		path = path[1:]
	}
	return scheme, path
}

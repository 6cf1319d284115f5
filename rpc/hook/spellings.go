package hook

import (
	"net/url"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"gatepost/workspace/agent"
)

// spellings lists the paths that the agent may take one from its model to mean.
func (t tool) spellings(path string) []string {
	switch t.Agent {
	case agent.Claude, agent.Cursor:
		return slices.Compact([]string{path, strings.TrimFunc(path, isScriptSpace)})
	case agent.Gemini:
		return geminiSpellings(path)
	case agent.Copilot:
		return t.copilotSpellings(path)
	case agent.VSCode:
		return []string{vsCodePath(path)}
	}
	return []string{path}
}

// isScriptSpace reports what JavaScript's trim removes.
func isScriptSpace(r rune) bool { return r == '\uFEFF' || unicode.IsSpace(r) && r != '\u0085' }

// geminiSpellings lists the paths that Gemini may turn one into: it drops NULs
// and a leading @, reads file: URLs, and decodes %XX, more than once.
func geminiSpellings(path string) []string {
	spellings := []string{strings.ReplaceAll(path, "\x00", "")}
	for i := 0; i < len(spellings) && i <= maxCalls; i++ {
		path := spellings[i]
		decoded, _ := url.PathUnescape(path) // empty if Gemini cannot decode it either
		next := []string{decoded}
		if strings.HasPrefix(path, "file://") {
			// Node's URL parser also trims the text, drops tabs and line ends, and reads \ as /.
			_, local := splitURI(strings.NewReplacer("\t", "", "\n", "", "\r", "", `\`, "/").Replace(strings.TrimRight(path, " ")))
			next = append(next, local)
		}
		if rest, ok := strings.CutPrefix(path, "@"); ok {
			next = append(next, strings.TrimLeft(rest, `/\`))
		}
		for _, spelling := range next {
			if spelling != "" && !slices.Contains(spellings, spelling) {
				spellings = append(spellings, spelling)
			}
		}
	}
	return spellings
}

// copilotSpellings adds the pieces of a search path that names nothing, since
// Copilot then splits it at its spaces.
func (t tool) copilotSpellings(path string) []string {
	missing := func(path string) bool {
		_, err := os.Lstat(t.absolute(path))
		return err != nil
	}
	pieces := strings.Fields(path)
	if len(pieces) < 2 || !slices.Contains([]string{"grep", "rg", "glob"}, t.Name) || !missing(path) {
		return []string{path}
	}
	return append([]string{path}, slices.DeleteFunc(pieces, missing)...)
}

// vsCodePath turns a URI into the path that it names.
func vsCodePath(path string) string {
	scheme, local := splitURI(path)
	if isVSCodeText(scheme) {
		return scheme // judged as a plain name in the project
	}
	return local
}

// isVSCodeText reports a scheme of VS Code's own texts, which are no files.
func isVSCodeText(scheme string) bool {
	return scheme == "vscode-chat-response-resource" || scheme == "vscode-chat-internal" || scheme == "copilot-skill"
}

// isForeignURI reports a URI whose scheme may serve something else than the file at its path.
func isForeignURI(path string) bool {
	switch scheme, _ := splitURI(path); scheme {
	case "", "file", "untitled", "vscode-remote", "vscode-userdata", "vscode-notebook-cell":
		return false
	default:
		return !isVSCodeText(scheme)
	}
}

// vsCodePatch names the files of a patch by their paths.
func vsCodePatch(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if header, name, ok := strings.Cut(line, ": "); ok && strings.HasPrefix(header, "*** ") {
			if scheme, _ := splitURI(strings.TrimSpace(name)); scheme != "" {
				lines[i] = header + ": " + vsCodePath(strings.TrimSpace(name))
			}
		}
	}
	return strings.Join(lines, "\n")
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

package instructions

import (
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"gatepost/workspace/file"
	"gatepost/workspace/settings"
)

// include names another file.
type include struct {
	path         string
	line, column int // of the @, from 1
	// bare is set for "@word", which is an include only if the file exists.
	bare bool
	// inline is set for one inside a sentence, which need not name a file.
	inline bool
}

// includes finds the lines that hold only "@path" or "@include path", and each
// "@path" in other lines, outside code and comments.
func includes(text string) []include {
	var found []include
	number, fence, comment := 0, "", false
	inList := false // where indented text is no code
	for line := range strings.Lines(text) {
		number++
		trimmed := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " "))
		switch {
		case fence != "":
			if strings.HasPrefix(trimmed, fence) && strings.Trim(trimmed, fence[:1]) == "" {
				fence = ""
			}
		case comment || strings.HasPrefix(trimmed, "<!--"):
			comment = !strings.Contains(trimmed, "-->")
		case strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~"):
			if info := strings.TrimLeft(trimmed, trimmed[:1]); !strings.Contains(info, "`") {
				fence = trimmed[:len(trimmed)-len(info)]
			}
		case trimmed == "":
		case (indent >= 4 || line[indent] == '\t') && !inList:
		default:
			inList = isListItem(trimmed) || inList && !strings.HasPrefix(line, trimmed)
			for _, inc := range lineIncludes(line, indent) {
				inc.line = number
				found = append(found, inc)
			}
			comment = strings.LastIndex(line, "<!--") > max(strings.LastIndex(line, "-->"), strings.LastIndex(line, "`"))
		}
	}
	return found
}

func lineIncludes(line string, indent int) []include {
	if rest, ok := strings.CutPrefix(line[indent:], "@"); ok && indent < 4 {
		if inc, whole := parseInclude(strings.TrimRightFunc(rest, unicode.IsSpace)); whole {
			inc.column = indent + 1
			return []include{inc}
		}
	}
	return inlineIncludes(line)
}

// parseInclude reads what follows the @.
func parseInclude(rest string) (include, bool) {
	words := strings.Fields(rest)
	switch {
	case len(words) > 1 && strings.HasPrefix(rest, "include") && words[0] == "include":
		path := strings.Trim(strings.TrimSpace(rest[len("include"):]), `"'`)
		return include{path: path}, path != ""
	case len(words) == 1 && words[0] == rest:
		return include{path: rest, bare: !strings.Contains(rest, ".") || strings.Contains(rest, "(")}, true
	}
	return include{}, false
}

// followIncludes loads the files that text, the content of real, includes.
func (l *loader) followIncludes(real, text, fence string) {
	l.open = append(l.open, real)
	defer func() { l.open = l.open[:len(l.open)-1] }()
	followed := 0
	for _, inc := range includes(text) {
		at := settings.Problem{File: real, Line: inc.line, Column: inc.column}
		path := l.Dirs.Expand(inc.path)
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(real), path)
		}
		path = filepath.Clean(path)
		if inc.inline && !l.namesFile(inc, path, at) {
			continue
		}
		followed++
		switch {
		case followed > maxFiles:
			l.problem(at, "this and later includes are not loaded: the limit is %d files", maxFiles)
			return
		case inc.bare && l.stamp(path) == missing: // a mention of someone, or a decorator
		case len(l.open) > maxDepth:
			l.leftOut = append(l.leftOut, path)
			l.problem(at, "%s is not loaded: includes nest %d deep at most", l.short(path), maxDepth)
		default:
			l.file(request{path, Include, fence, at})
		}
	}
}

// namesFile reports whether an inline include leads to a file. Most lead
// nowhere, since they mention a person or a package.
func (l *loader) namesFile(inc include, path string, at settings.Problem) bool {
	_, unsaved := l.Buffers[path]
	info, err := os.Stat(path)
	switch {
	case unsaved || err == nil && !info.IsDir():
		return true
	case len(l.set.Notes) >= maxFiles:
	case err == nil:
		l.note(at, l.short(path)+" is not loaded: it is a folder")
	case looksLikeFile(inc.path):
		l.stamp(path)
		if file.Within(l.Top, path) {
			l.set.Watch = append(l.set.Watch, path)
		}
		l.note(at, l.short(path)+" is not loaded: "+reason(err).Error())
	}
	return false
}

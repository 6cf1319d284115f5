package instructions

import "strings"

// include is a line that names another file.
type include struct {
	path         string
	line, column int // of the @, from 1
	// bare is set for "@word", which is an include only if the file exists.
	bare bool
}

// includes finds the lines that hold only "@path" or "@include path", outside
// code blocks and comments.
func includes(text string) []include {
	var found []include
	number, fence, comment := 0, "", false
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
		case indent < 4 && strings.HasPrefix(line[indent:], "@"):
			if inc, ok := parseInclude(trimmed[1:]); ok {
				inc.line, inc.column = number, indent+1
				found = append(found, inc)
			}
		}
	}
	return found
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

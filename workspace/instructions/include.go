package instructions

import (
	"strings"
	"unicode"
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

package patch

import "strings"

// envelopeStart returns the index of the line after Begin Patch, and whether the
// text is an envelope. A heredoc may wrap it.
func envelopeStart(lines []string) (int, bool) {
	for i, text := range lines {
		text = strings.TrimSpace(text)
		if text != "" && !strings.HasPrefix(text, "<<") {
			return i + 1, text == "*** Begin Patch"
		}
	}
	return 0, false
}

// envelopeHeader splits a line such as "*** Add File: name".
func envelopeHeader(text string) (verb, name string, ok bool) {
	rest, ok := strings.CutPrefix(strings.TrimSpace(text), "*** ")
	verb, name, _ = strings.Cut(rest, ":")
	return verb, strings.TrimPrefix(name, " "), ok && (verb == "Add File" || verb == "Delete File" || verb == "Update File" || verb == "Move to")
}

// parseEnvelope reads the files of an envelope from lines[start:].
func parseEnvelope(lines []string, start int) ([]File, error) {
	var files []File
	var f *File // nil before the first header and after End Patch
	for i := start; i < len(lines); i++ {
		text := strings.TrimSuffix(lines[i], "\r")
		trimmed := strings.TrimSpace(text)
		verb, raw, isHeader := envelopeHeader(text)
		name := strings.TrimSpace(raw) // some agents keep leading blanks, and others drop them
		updating := f != nil && (f.Op == Modify || f.Op == Rename)
		// An indented End Patch is a line of context, unless nothing follows it.
		endsPatch := trimmed == "*** End Patch" && !hasText(lines[i+1:])
		switch {
		case updating && isBodyLine(text) && !endsPatch:
			if isHeader {
				f.Also = append(f.Also, name) // context to a strict parser, a header to one that trims
			}
			if len(f.hunks) == 0 {
				f.hunks = []hunk{{}}
			}
			if h := &f.hunks[len(f.hunks)-1]; !h.atEnd {
				h.lines = append(h.lines, bodyLine(text))
			} else if trimmed != "" {
				return nil, lineError(i, "follows End of File without a new @@")
			}
		case isHeader && verb == "Move to":
			if f == nil || f.Op != Modify {
				return nil, lineError(i, "has a Move to without an Update File")
			}
			_, untrimmed, _ := strings.Cut(text, ": ")
			f.Op, f.New = Rename, name
			f.Also = append(f.Also, raw, untrimmed)
		case isHeader:
			files = append(files, File{Old: name, New: name, Also: []string{raw}, envelope: true})
			f = &files[len(files)-1]
			switch verb {
			case "Add File":
				f.Op, f.Old, f.hunks = Create, "", []hunk{{}}
			case "Delete File":
				f.Op, f.New = Delete, ""
			}
		case updating && strings.HasPrefix(text, "@@"):
			f.hunks = append(f.hunks, hunk{anchor: strings.TrimPrefix(trimmed[2:], " ")})
		case updating && trimmed == "*** End of File" && len(f.hunks) > 0:
			f.hunks[len(f.hunks)-1].atEnd = true
		case f != nil && f.Op == Create && strings.HasPrefix(text, "+"):
			f.hunks[0].lines = append(f.hunks[0].lines, bodyLine(text))
		case trimmed == "*** End Patch":
			f = nil
		case trimmed == "", f == nil && (trimmed == "EOF" || trimmed == "*** Begin Patch" || strings.HasPrefix(trimmed, "*** Environment ID:")):
		default:
			return nil, lineError(i, "is neither a file header nor part of a change")
		}
	}
	return files, nil
}

func hasText(lines []string) bool {
	for _, text := range lines {
		if strings.TrimSpace(text) != "" {
			return true
		}
	}
	return false
}

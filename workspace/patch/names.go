package patch

import (
	"strconv"
	"strings"
)

// guessStrip drops git's a/ and b/, and notes the other reading in Also.
const guessStrip = -1

const devNull = "/dev/null"

// header holds every spelling of one file's names in a unified diff.
type header struct {
	git            bool
	gitOld, gitNew string // from diff --git
	minus, plus    string // the rest of the --- and +++ lines
	from, to       string // of a rename or copy, which have no prefix
}

// extended takes in one of git's extended header lines.
func (h *header) extended(f *File, text string) bool {
	var value string
	is := func(prefixes ...string) (ok bool) {
		for _, prefix := range prefixes {
			value, ok = strings.CutPrefix(text, prefix)
			if ok {
				break
			}
		}
		return ok
	}
	switch {
	case is("old mode "):
		f.OldMode = strings.TrimSpace(value)
	case is("new mode "):
		f.NewMode = strings.TrimSpace(value)
	case is("deleted file mode "):
		f.Op, f.OldMode = Delete, strings.TrimSpace(value)
	case is("new file mode "):
		f.Op, f.NewMode = Create, strings.TrimSpace(value)
	case is("rename from ", "rename old "):
		f.Op, h.from = Rename, value
	case is("rename to ", "rename new "):
		f.Op, h.to = Rename, value
	case is("copy from "):
		f.Op, h.from = Copy, value
	case is("copy to "):
		f.Op, h.to = Copy, value
	case is("index "):
		if _, mode, ok := strings.Cut(value, " "); ok && f.NewMode == "" {
			f.OldMode, f.NewMode = mode, mode
		}
	case is("GIT binary patch", "Binary files "):
		f.Binary = true
	default:
		return is("similarity index ", "dissimilarity index ")
	}
	return true
}

// name fills in f's names and operation, and reports whether they are readable.
func (h *header) name(f *File, strip int) bool {
	oldName, newName := h.gitOld, h.gitNew
	spellings := []string{oldName, newName}
	if h.minus != "" || h.plus != "" {
		var oldAbsent, newAbsent bool
		oldName, oldAbsent = headerName(h.minus)
		newName, newAbsent = headerName(h.plus)
		if oldName == "" || newName == "" {
			return false
		}
		spellings = append(spellings, oldName, newName)
		if !h.git { // GNU patch ends a name at a blank unless a tab follows it
			spellings = append(spellings, firstWord(h.minus), firstWord(h.plus))
		}
		if newAbsent {
			f.Op = Delete
		} else if oldAbsent {
			f.Op = Create
		}
	}
	for _, name := range spellings {
		f.Also = append(f.Also, readings(name, strip)...)
	}
	f.Old, f.New = stripped(oldName, strip), stripped(newName, strip)
	if h.from != "" || h.to != "" {
		f.Also = append(f.Also, f.Old, f.New)
		f.Old, f.New = stripped(unquote(h.from), max(strip-1, 0)), stripped(unquote(h.to), max(strip-1, 0))
		return f.Op == Rename || f.Op == Copy
	}
	switch {
	case f.Op == Create:
		f.Old = ""
	case f.Op == Delete:
		f.New = ""
	case f.Old != f.New && h.git:
		f.Op = Rename
	default:
		f.Old = f.New // as in "--- main.c.orig", "+++ main.c"
	}
	return true
}

// headerName reads the rest of a --- or +++ line. A file is absent when it is
// /dev/null or dated at the epoch, as diff -N writes it.
func headerName(text string) (name string, absent bool) {
	name, date, _ := strings.Cut(strings.TrimLeft(text, " \t"), "\t")
	name = unquote(strings.TrimRight(name, " "))
	if strings.HasPrefix(name, devNull+" ") {
		name = devNull
	}
	return name, name == devNull || strings.HasPrefix(date, "1970-01-01 ") || strings.HasPrefix(date, "1969-12-31 ")
}

func firstWord(text string) string {
	text = strings.TrimLeft(text, " \t")
	if strings.Contains(text, "\t") || strings.HasPrefix(text, `"`) {
		return ""
	}
	word, _, _ := strings.Cut(text, " ")
	return word
}

// unquote decodes a name that starts with a C string. It is "" if malformed.
func unquote(name string) string {
	if !strings.HasPrefix(name, `"`) {
		return name
	}
	quoted, _ := strconv.QuotedPrefix(name)
	name, _ = strconv.Unquote(quoted)
	return name
}

// splitGitNames divides the rest of a diff --git line. Where blanks make that
// ambiguous it gives no names, and other header lines must.
func splitGitNames(text string) (oldName, newName string) {
	if quoted, err := strconv.QuotedPrefix(text); err == nil && text[0] == '"' {
		return unquote(quoted), unquote(strings.TrimLeft(text[len(quoted):], " "))
	}
	if i := strings.Index(text, ` "`); i >= 0 {
		return text[:i], unquote(text[i+1:])
	}
	if strings.Count(text, " ") == 1 {
		oldName, newName, _ = strings.Cut(text, " ")
		return oldName, newName
	}
	if half := len(text) / 2; half > 0 && text[half] == ' ' && stripped(text[:half], 1) == stripped(text[half+1:], 1) {
		return text[:half], text[half+1:]
	}
	return "", ""
}

// stripped drops leading components, but never the last one.
func stripped(name string, strip int) string {
	if name == devNull {
		return ""
	}
	if strip == guessStrip && (strings.HasPrefix(name, "a/") || strings.HasPrefix(name, "b/")) {
		strip = 1
	}
	for ; strip > 0; strip-- {
		_, rest, ok := strings.Cut(name, "/")
		if !ok {
			break
		}
		name = strings.TrimLeft(rest, "/")
	}
	return name
}

// readings returns the files that name could stand for.
func readings(name string, strip int) []string {
	if strip == guessStrip {
		return []string{stripped(name, strip), stripped(name, 1)}
	}
	return []string{stripped(name, strip)}
}

package patch

import (
	"strconv"
	"strings"
)

// unified reads a diff from lines[next:].
type unified struct {
	lines []string
	next  int
	strip int
}

// peek returns a line ahead without its \r, or "" past the end.
func (u *unified) peek(ahead int) string {
	if u.next+ahead >= len(u.lines) {
		return ""
	}
	return strings.TrimSuffix(u.lines[u.next+ahead], "\r")
}

func (u *unified) atNames() bool {
	return strings.HasPrefix(u.peek(0), "--- ") && strings.HasPrefix(u.peek(1), "+++ ")
}

func parseUnified(lines []string, strip int) ([]File, error) {
	u := unified{lines: lines, strip: strip}
	var files []File
	var indexed []string // GNU patch may take a name from an Index line
	for u.next < len(lines) {
		text := u.peek(0)
		if name, ok := strings.CutPrefix(text, "Index:"); ok {
			indexed = append(indexed, readings(strings.TrimSpace(name), strip)...)
		} else if strings.HasPrefix(text, "diff --git ") || u.atNames() {
			f, err := u.file()
			if err != nil {
				return nil, err
			}
			f.Also = append(f.Also, indexed...)
			files, indexed = append(files, f), nil
			continue
		} else if mayStartChange(text) {
			return nil, lineError(u.next, "starts a change that is not a plain unified diff")
		}
		u.next++
	}
	return files, nil
}

// mayStartChange reports whether GNU patch, which also reads indented, quoted,
// context, normal and ed diffs, could take text for more than a comment.
func mayStartChange(text string) bool {
	text = strings.TrimLeft(text, " \tX")
	for strings.HasPrefix(text, "- -") {
		text = text[2:]
	}
	for _, start := range [...]string{"--- ", "+++ ", "*** ", "@@ -", "diff --git ", "diff --cc ", "Index:"} {
		if strings.HasPrefix(text, start) {
			return true
		}
	}
	command := strings.Trim(text, "0123456789, \t\r")
	return len(command) == 1 && text[0] >= '0' && text[0] <= '9' && strings.Contains("acdi", command)
}

func (u *unified) file() (File, error) {
	var f File
	var h header
	start := u.next
	if names, ok := strings.CutPrefix(u.peek(0), "diff --git "); ok {
		h.git = true
		h.gitOld, h.gitNew = splitGitNames(names)
		for u.next++; h.extended(&f, u.peek(0)); {
			u.next++
		}
	}
	if u.atNames() {
		h.minus, h.plus = u.peek(0)[4:], u.peek(1)[4:]
		u.next += 2
	}
	if !h.name(&f, u.strip) {
		return f, lineError(start, "has file names that cannot be read")
	}
	for strings.HasPrefix(u.peek(0), "@@") {
		if err := u.hunk(&f); err != nil {
			return f, err
		}
	}
	return f, nil
}

// hunk reads one hunk. Models often miscount its lines, and some tools recount
// them, so the counts settle only what the lines leave open.
func (u *unified) hunk(f *File) error {
	var h hunk
	var before, after int
	if fields := strings.SplitN(u.peek(0), " ", 4); len(fields) >= 3 && strings.HasPrefix(fields[1], "-") {
		var first int
		first, before = lineRange(fields[1])
		_, after = lineRange(fields[2])
		h.start = first
		if before > 0 {
			h.start = max(first-1, 0)
		}
	}
	for u.next++; u.next < len(u.lines); u.next++ {
		text, counted := u.lines[u.next], before > 0 || after > 0
		if strings.HasPrefix(text, `\`) && len(h.lines) > 0 {
			h.lines[len(h.lines)-1].noNewline = true
			continue
		}
		if !isBodyLine(text) || !counted && (u.peek(0) == "" || u.peek(0) == "-- " || mayStartChange(text)) {
			break
		}
		if u.atNames() && strings.HasPrefix(u.peek(2), "@@") {
			if before != 1 || after != 1 {
				break
			}
			// The end of this hunk by its counts, and another file by its looks.
			for ahead := range 2 {
				name, _ := headerName(u.peek(ahead)[4:])
				f.Also = append(f.Also, readings(name, u.strip)...)
			}
		}
		l := bodyLine(text)
		if l.kind != '+' {
			before--
		}
		if l.kind != '-' {
			after--
		}
		h.lines = append(h.lines, l)
	}
	if len(h.lines) == 0 {
		return lineError(u.next-1, "starts a hunk that has no lines")
	}
	f.hunks = append(f.hunks, h)
	for u.next < len(u.lines) && u.peek(0) == "" {
		u.next++
	}
	return nil
}

// lineRange reads "-12,3" or "+12".
func lineRange(field string) (first, count int) {
	from, length, ok := strings.Cut(strings.TrimLeft(field, "-+"), ",")
	if !ok {
		length = "1"
	}
	number := func(text string) int {
		n, _ := strconv.ParseUint(text, 10, 30)
		return int(n)
	}
	return number(from), number(length)
}

package git

import (
	"slices"
	"strings"
)

// ignoreRule is one line of gitignore(5).
type ignoreRule struct {
	segments []string // globs for one name each, or "**"
	negated  bool
	dirOnly  bool
	anchored bool // matches the whole relative path, not its last name
}

// keepAll is a rule under which nothing is ignored.
func keepAll() ignoreRule { return ignoreRule{segments: []string{"*"}, negated: true} }

func parseIgnoreRule(line string) (r ignoreRule, ok bool) {
	line, _, _ = strings.Cut(strings.TrimSuffix(line, "\r"), "\x00")
	if line == "" || line[0] == '#' {
		return r, false
	}
	line, r.negated = strings.CutPrefix(trimSpaces(line), "!")
	line, r.dirOnly = strings.CutSuffix(line, "/")
	r.anchored = strings.Contains(line, "/")
	line = strings.TrimPrefix(line, "/")
	start := 0
	cut := func(end, next int) {
		segment := line[start:end]
		if len(segment) > 2 && strings.Trim(segment, "*") == "" {
			segment = "**"
		}
		r.segments = append(r.segments, segment)
		start = next
	}
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case '/':
			cut(i, i+1)
		case '\\':
			i++
			if i == len(line) {
				return r, false
			}
			if line[i] == '/' {
				cut(i-1, i+1)
			}
		case '[':
			_, length := matchClass(line[i:], 0, false)
			if length == 0 {
				return r, false
			}
			i += length - 1
		}
	}
	cut(len(line), 0)
	if r.anchored && r.segments[len(r.segments)-1] == "**" {
		r.segments = append(r.segments, "*") // what is inside, not the directory itself
	}
	return r, true
}

// trimSpaces drops trailing spaces that no backslash protects.
func trimSpaces(line string) string {
	end := 0
	for i := 0; i < len(line); i++ {
		if line[i] == '\\' {
			i++
			end = min(i+1, len(line))
		} else if line[i] != ' ' {
			end = i + 1
		}
	}
	return line[:end]
}

// lastMatch returns the rule that decides rel. It calls folds, which reads
// files, only when letter case makes a difference.
func lastMatch(rules []ignoreRule, rel string, isDir bool, folds func() bool) *ignoreRule {
	if len(rules) == 0 {
		return nil
	}
	names := strings.Split(rel, "/")
	for i := range slices.Backward(rules) {
		r := &rules[i]
		if r.dirOnly && !isDir {
			continue
		}
		matches := r.match(names, false)
		if folded := r.match(names, true); folded != matches && folds() {
			matches = folded
		}
		if matches {
			return r
		}
	}
	return nil
}

func (r *ignoreRule) match(names []string, fold bool) bool {
	if !r.anchored {
		return matchName(r.segments[0], names[len(names)-1], fold)
	}
	// Only the latest ** ever needs to take more, so this never goes exponential.
	s, n, retryS, retryN := 0, 0, -1, 0
	for n < len(names) {
		switch {
		case s < len(r.segments) && r.segments[s] == "**":
			s++
			retryS, retryN = s, n
		case s < len(r.segments) && matchName(r.segments[s], names[n], fold):
			s, n = s+1, n+1
		case retryS < 0:
			return false
		default:
			retryN++
			s, n = retryS, retryN
		}
	}
	return s == len(r.segments)
}

package git

import (
	"strings"
)

// matchName compares bytes, as git does: ? is one byte, not one character.
func matchName(glob, name string, fold bool) bool {
	g, n, retryG, retryN := 0, 0, -1, 0
	for n < len(name) {
		if g < len(glob) && glob[g] == '*' {
			g++
			retryG, retryN = g, n
		} else if ok, length := matchByte(glob[g:], name[n], fold); ok {
			g, n = g+length, n+1
		} else if retryG < 0 {
			return false
		} else {
			retryN++
			g, n = retryG, retryN
		}
	}
	return strings.Trim(glob[g:], "*") == ""
}

func matchByte(glob string, c byte, fold bool) (ok bool, length int) {
	switch {
	case glob == "":
		return false, 0
	case glob[0] == '?':
		return true, 1
	case glob[0] == '[':
		return matchClass(glob, c, fold)
	case glob[0] == '\\':
		length = 1
	}
	return glob[length] == c || fold && glob[length] == otherCase(c), length + 1
}

func otherCase(c byte) byte {
	if c|0x20 >= 'a' && c|0x20 <= 'z' {
		return c ^ 0x20
	}
	return c
}

// matchClass tests c against the bracket expression that starts glob. The
// length is 0 if the expression is malformed.
func matchClass(glob string, c byte, fold bool) (ok bool, length int) {
	i := 1
	negated := i < len(glob) && (glob[i] == '!' || glob[i] == '^')
	if negated {
		i++
	}
	add := func(low, high byte) {
		ok = ok || low <= c && c <= high || fold && low <= otherCase(c) && otherCase(c) <= high
	}
	literal := func() byte {
		if glob[i] == '\\' && i+1 < len(glob) {
			i++
		}
		return glob[i]
	}
	var low byte // 0 when no range can start here
	for first := i; i < len(glob); i++ {
		switch name, named := className(glob[i:]); {
		case glob[i] == ']' && i > first:
			return ok != negated, i + 1
		case glob[i] == '-' && low != 0 && i+1 < len(glob) && glob[i+1] != ']':
			i++
			add(low, literal())
			low = 0
		case named:
			ranges := classRanges(name)
			if ranges == "" {
				return false, 0
			}
			for k := 0; k < len(ranges); k += 2 {
				add(ranges[k], ranges[k+1])
			}
			i, low = i+len(name)+len("[::]")-1, 0
		default:
			low = literal()
			add(low, low)
		}
	}
	return false, 0
}

func className(glob string) (string, bool) {
	rest, ok := strings.CutPrefix(glob, "[:")
	if !ok {
		return "", false
	}
	rest, _, closed := strings.Cut(rest[:min(len(rest), 64)], "]")
	name, ok := strings.CutSuffix(rest, ":")
	return name, ok && closed
}

// classRanges returns pairs of first and last byte.
func classRanges(name string) string {
	switch name {
	case "alnum":
		return "09AZaz"
	case "alpha":
		return "AZaz"
	case "blank":
		return "  \t\t"
	case "cntrl":
		return "\x00\x1f\x7f\x7f"
	case "digit":
		return "09"
	case "graph":
		return "!~"
	case "lower":
		return "az"
	case "print":
		return " ~"
	case "punct":
		return "!/:@[`{~"
	case "space":
		return "  \t\n\r\r"
	case "upper":
		return "AZ"
	case "xdigit":
		return "09AFaf"
	}
	return ""
}

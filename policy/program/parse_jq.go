package program

import "strings"

// ReadJq reads a filter of jq, or of a tool that shares its language.
func ReadJq(filter string) (s Script) {
	// open holds, for each interpolation being read, its unclosed parentheses.
	var open []int
	inString := false
	for i := 0; i < len(filter); i++ {
		c := filter[i]
		switch last := len(open) - 1; {
		case inString && c == '\\':
			i++
			if i < len(filter) && filter[i] == '(' {
				open, inString = append(open, 0), false
			}
		case c == '"':
			inString = !inString
		case inString:
		case c == '#':
			// Versions disagree on where a comment ends, so one may hide a quote.
			s.Environment = s.Environment || strings.Contains(strings.ToLower(filter[i:]), "env")
			s.Unclear = s.Unclear || strings.Contains(filter[i:], "import") || strings.Contains(filter[i:], "include") || strings.Contains(filter[i:], "load")
			return s
		case c == '(' && last >= 0:
			open[last]++
		case c == ')' && last >= 0:
			open[last]--
			if open[last] < 0 {
				open, inString = open[:last], true
			}
		case isNameByte(c):
			start := i
			for i+1 < len(filter) && isNameByte(filter[i+1]) {
				i++
			}
			if isField := start > 0 && filter[start-1] == '.' && (start == 1 || filter[start-2] != '.'); !isField {
				s.jqName(filter[start:i+1], filter[:start], filter[i+1:])
			}
		}
	}
	return s
}

// jqName notes what a function or keyword does. before and after are the text around it.
func (s *Script) jqName(name, before, after string) {
	before, after = strings.TrimRight(before, " \n"), strings.TrimLeft(after, " \n")
	if strings.HasPrefix(after, ":") && (strings.HasSuffix(before, "{") || strings.HasSuffix(before, ",")) {
		return // the key of an object
	}
	switch name {
	case "env", "ENV", "strenv", "envsubst":
		s.Environment = true
	case "import", "include", "modulemeta", "load", "load_str", "load_xml", "load_props", "load_base64", "strload", "eval":
		s.Unclear = true
	case "system":
		s.Runs = true
	}
}

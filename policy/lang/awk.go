package lang

import "strings"

// Awk reads a program of awk, gawk or mawk.
func Awk(program string) Script {
	a := awkReader{text: program, printDepth: -1}
	for a.text != "" && !a.Unclear {
		a.token()
	}
	// A program that is misread hides nothing from a plain search.
	a.Runs = a.Runs || a.Unclear && (strings.Contains(program, "system") || strings.Contains(program, "|"))
	return a.Script
}

type awkReader struct {
	Script
	text string
	// operand is set when the last token ended a value, so that a slash divides.
	operand bool
	// torn is set when awks disagree on whether a slash would divide.
	torn bool
	// heads records for each open parenthesis whether it follows if, while or for.
	heads []bool
	last  string
	// printDepth is the nesting of the print statement being read, or -1.
	printDepth int
	getline    bool
}

func (a *awkReader) token() {
	c, size := a.text[0], 1
	operand, torn := false, false
	switch {
	case c == ' ' || c == '\t' || c == '\r':
		a.text = a.text[1:]
		return
	case strings.HasPrefix(a.text, "\\\n"):
		a.text = a.text[2:]
		return
	case c == '#':
		a.text = a.text[strings.IndexByte(a.text+"\n", '\n'):]
		return
	case c == '"' || c == '/' && !a.operand:
		a.Unclear = c == '/' && a.torn
		size, operand = a.quoted(), true
	case c >= '0' && c <= '9':
		size, operand = len(a.text)-len(strings.TrimLeft(a.text, "0123456789.")), true
	case isNameByte(c):
		for size < len(a.text) && isNameByte(a.text[size]) {
			size++
		}
		operand, torn = a.name(a.text[:size])
	case c == '(':
		a.heads = append(a.heads, a.last == "if" || a.last == "while" || a.last == "for")
	case c == ')' && len(a.heads) > 0:
		torn = a.heads[len(a.heads)-1]
		operand, a.heads = !torn, a.heads[:len(a.heads)-1]
	case c == ']' || c == '.':
		operand = true
	case strings.HasPrefix(a.text, "++") || strings.HasPrefix(a.text, "--"):
		size, torn = 2, true
	case strings.HasPrefix(a.text, "||"):
		size = 2
	case c == '|' || c == '@':
		a.Runs = true
	case c == '>' && a.printDepth == len(a.heads):
		a.text = strings.TrimLeft(a.text, ">")
		a.target(&a.Writes)
		return
	case c == '<' && a.getline:
		a.text = a.text[1:]
		a.target(&a.Reads)
		return
	case c == ';' || c == '}' || c == '\n' && !strings.ContainsAny(a.last, ",|&?:"):
		a.printDepth, a.getline = -1, false
	}
	if c != '\n' {
		a.last = a.text[:size]
		if operand && size > 1 {
			a.last = "value"
		}
	}
	a.text, a.operand, a.torn = a.text[size:], operand, torn
}

func isNameByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// name notes a word, and says what a slash after it would mean.
func (a *awkReader) name(name string) (operand, torn bool) {
	switch name {
	case "system", "extension":
		a.Runs = true
	case "ENVIRON":
		a.Environment = true
	case "ARGV", "SYMTAB":
		a.Unclear = true
	case "print", "printf":
		a.printDepth = len(a.heads)
		return false, false
	case "getline":
		a.getline = true
		return false, true
	case "length", "case", "func":
		return false, true
	case "if", "while", "for", "do", "else", "return", "exit", "in":
		return false, false
	}
	return true, false
}

// quoted returns the length of the string or regular expression that text starts with.
func (a *awkReader) quoted() int {
	quote := a.text[0]
	for i := 1; i < len(a.text) && a.text[i] != '\n'; i++ {
		switch c := a.text[i]; {
		case c == '\\':
			i++
		case c == quote:
			return i + 1
		case c == '[' && quote == '/':
			// Awks disagree on whether a slash in brackets ends the expression.
			if end := bracketEnd(a.text[i+1:]); end >= 0 && strings.Contains(strings.ReplaceAll(a.text[i:i+1+end], `\/`, ""), "/") {
				a.Unclear = a.Unclear || strings.ContainsAny(a.text, "|<>@") || strings.Contains(a.text, "system") ||
					strings.Contains(a.text, "ENVIRON") || strings.Contains(a.text, "ARGV") || strings.Contains(a.text, "SYMTAB")
				i += end + 1
			}
		}
	}
	a.Unclear = true
	return len(a.text)
}

// target reads the file of a redirection, which must be one plain string.
func (a *awkReader) target(files *[]string) {
	if a.text = strings.TrimLeft(a.text, " \t"); !strings.HasPrefix(a.text, `"`) {
		a.Unclear = true
		return
	}
	size := a.quoted()
	name, rest := strings.Trim(a.text[:size], `"`), strings.TrimLeft(a.text[size:], " \t")
	if strings.Contains(name, `\`) || strings.HasPrefix(name, "/inet") || rest != "" && strings.IndexByte(";})\n", rest[0]) < 0 {
		a.Unclear = true
		return
	}
	*files = append(*files, name)
	a.text, a.operand, a.getline = rest, true, false
}

package program

import "strings"

// ReadAwk reads a program of awk, gawk or mawk.
func ReadAwk(program string) Script {
	a := awkReader{text: program, printDepth: -1}
	for a.text != "" && !a.Unclear {
		a.token()
	}
	// Where the program could not be read, a plain search for the ways to run a command decides.
	a.Runs = a.Runs || a.Unclear && (strings.Contains(program, "system") || strings.Contains(program, "|"))
	return a.Script
}

type awkReader struct {
	Script
	text string
	// operand is set when the last token ended a value, so that a slash divides.
	operand bool
	// slashAmbiguous is set when awks disagree on whether a slash would divide.
	slashAmbiguous bool
	// parens records for each open parenthesis whether it follows if, while or for.
	parens []bool
	// last is the previous token, or "value" for a name or literal.
	last string
	// printDepth is the nesting of the print statement being read, or -1.
	printDepth int
	getline    bool
	// inEnd is set from the END rule on, which runs after all input is read.
	inEnd bool
	// restHarmless is set once the rest is known to hold nothing that reaches beyond the input.
	restHarmless bool
}

func (a *awkReader) token() {
	c, size := a.text[0], 1
	operand, slashAmbiguous := false, false
	switch {
	case c == ' ' || c == '\t' || c == '\r':
		a.text = a.text[1:]
		return
	case strings.HasPrefix(a.text, "\\\n"):
		a.text = a.text[2:]
		return
	case c == '#':
		a.text = from(a.text, "\n")
		return
	case c == '"' || c == '/' && !a.operand:
		a.Unclear = c == '/' && a.slashAmbiguous
		size, operand = a.quoted(), true
	case c >= '0' && c <= '9':
		size, operand = a.number(), true
	case isNameByte(c):
		for size < len(a.text) && isNameByte(a.text[size]) {
			size++
		}
		operand, slashAmbiguous = a.name(a.text[:size])
	case c == '(':
		a.parens = append(a.parens, a.last == "if" || a.last == "while" || a.last == "for")
	case c == ')' && len(a.parens) > 0:
		slashAmbiguous = a.parens[len(a.parens)-1]
		operand = !slashAmbiguous
		a.parens = a.parens[:len(a.parens)-1]
	case c == ']' || c == '.':
		operand = true
	case strings.HasPrefix(a.text, "++") || strings.HasPrefix(a.text, "--"):
		size, slashAmbiguous = 2, true
	case strings.HasPrefix(a.text, "||") || strings.HasPrefix(a.text, ">=") || strings.HasPrefix(a.text, "<="):
		size = 2
	case c == '|' || c == '@':
		a.Runs = true
	case c == '>' && a.printDepth == len(a.parens):
		before, truncates := len(a.Writes), !strings.HasPrefix(a.text, ">>") && !a.inEnd
		a.text = strings.TrimLeft(a.text, ">")
		a.target(&a.Writes)
		if truncates {
			a.Truncates = append(a.Truncates, a.Writes[before:]...)
		}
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
	a.text = a.text[size:]
	a.operand, a.slashAmbiguous = operand, slashAmbiguous
}

// number returns the length of the number that text starts with. A name may follow it directly.
func (a *awkReader) number() int {
	rest := strings.TrimLeft(a.text, "0123456789.")
	if len(rest) > 1 && rest[0]|0x20 == 'e' && strings.IndexByte("0123456789", rest[1]) >= 0 {
		rest = strings.TrimLeft(rest[1:], "0123456789")
	} else if rest != "" && rest[0]|0x20 == 'x' {
		// Awks disagree on where a hexadecimal number ends.
		a.ambiguous()
	}
	return len(a.text) - len(rest)
}

// ambiguous gives up on a program that awks read in different ways, unless no reading of it can matter.
func (a *awkReader) ambiguous() {
	if a.restHarmless {
		return
	}
	a.restHarmless = !strings.ContainsAny(a.text, "|<>@") && !strings.Contains(a.text, "system") && !strings.Contains(a.text, "extension") &&
		!strings.Contains(a.text, "ENVIRON") && !strings.Contains(a.text, "ARGV") && !strings.Contains(a.text, "SYMTAB")
	a.Unclear = a.Unclear || !a.restHarmless
}

// name notes a word, and says what a slash after it would mean.
func (a *awkReader) name(name string) (operand, slashAmbiguous bool) {
	switch name {
	case "system", "extension":
		a.Runs = true
	case "END":
		a.inEnd = true
	case "ENVIRON":
		a.Environment = true
	case "ARGV", "SYMTAB":
		a.Unclear = true
	case "print", "printf":
		a.printDepth = len(a.parens)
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
	for i := 1; i < len(a.text) && a.text[i] != '\n' && !a.Unclear; i++ {
		switch c := a.text[i]; {
		case c == '\\':
			i++
		case c == quote:
			return i + 1
		case c == '[' && quote == '/':
			// Awks disagree on whether a slash in brackets ends the expression.
			end := bracketEnd(a.text[i+1:])
			a.Unclear = end < 0
			if !a.Unclear && strings.Contains(strings.ReplaceAll(a.text[i:i+1+end], `\/`, ""), "/") {
				a.ambiguous()
			}
			i += end + 1
		}
	}
	a.Unclear = true
	return len(a.text)
}

// target reads the file of a redirection, which must be one plain string.
func (a *awkReader) target(files *[]string) {
	a.text = strings.TrimLeft(a.text, " \t")
	if !strings.HasPrefix(a.text, `"`) {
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

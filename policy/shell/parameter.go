package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gatepost/policy/catalog"
	"gatepost/policy/wild"
	"gatepost/policy/word"
)

// The variables that the shell itself keeps changing.
const (
	counters = "? $ # ! RANDOM SECONDS LINENO PPID UID EUID BASHPID EPOCHSECONDS PIPESTATUS pipestatus status OPTIND"
	volatile = "_ REPLY OPTARG MAPFILE BASH_REMATCH BASH_COMMAND FUNCNAME DIRSTACK MATCH match reply argv"
)

// lookup returns the value of a parameter.
func (s *shell) lookup(name, dir string) word.Word {
	if v := s.vars.values[name]; v.set && !catalog.Listed(counters+" "+volatile, name) {
		return v.value
	}
	switch n, err := strconv.Atoi(name); {
	case err == nil && s.args != nil && n < len(s.args) && !slices.ContainsFunc(s.args[:n], func(w word.Word) bool { return w.Split }):
		return held(s.args[n])
	case name == "HOME":
		return word.Of(s.runner.Dirs.Home)
	case name == "TMPDIR":
		return word.Of(s.runner.Dirs.Temp)
	case name == "PWD" && dir != "":
		return word.Of(dir)
	case catalog.Listed(counters, name):
		return word.Unknown(word.Number)
	}
	return word.Word{Text: word.Hole, Doubt: word.Any, Secret: s.vars.secret[name] || catalog.SecretVariable(name)}
}

// positional returns $1 and the rest.
func (s *shell) positional() []word.Word {
	if len(s.args) == 0 || s.args[0].Split {
		return []word.Word{{Text: word.Hole, Doubt: word.Any, Split: true}}
	}
	return s.args[1:]
}

// parameter adds an expansion of $name. next is the literal text that follows it.
func (b *builder) parameter(p *syntax.ParamExp, inQuotes bool, next string) {
	if p.Param == nil || p.Excl || p.Names != 0 {
		b.unknown(p, "An indirect expansion can read any variable, and can run code.")
		return
	}
	name, all := p.Param.Value, ""
	if index, ok := p.Index.(*syntax.Word); ok && (index.Lit() == "@" || index.Lit() == "*") {
		all = index.Lit()
	} else if name == "@" || name == "*" {
		all = name
	} else {
		b.arithmetic(p.Index, b.dir)
	}
	value := b.lookup(name, b.dir)
	vague := word.Word{Text: word.Hole, Doubt: word.Any, Secret: value.Secret}
	if p.Index != nil && value.Doubt != word.Number {
		value = vague
	}
	modified := b.modify(p, &value)
	switch {
	case p.Length:
		b.add(word.Unknown(word.Number), "")
		return
	case p.Short && strings.HasPrefix(next, "[") && !isSimpleIndex(next) && syntax.ValidName(name):
		b.doubt(p, b.dir, "zsh takes the brackets after `$"+name+"` for arithmetic, which can run code.")
		value = vague
	case p.Short && len(next) > 1 && (next[0] == '[' || next[0] == ':' && strings.Contains("aAcefghlPqQrstuwFW&", next[1:2])):
		value = vague // zsh subscripts or modifies it
	}
	if all == "" {
		b.value(value, inQuotes)
		return
	}
	elements := b.vars.values[name].list
	if name == all {
		elements = b.positional()
	}
	if modified || elements == nil || all == "*" && inQuotes || !b.splits {
		vague.Split = b.splits && (all == "@" || !inQuotes)
		b.add(vague, "")
		return
	}
	for i, element := range elements {
		if i > 0 {
			b.finish()
		}
		b.value(element, inQuotes)
	}
}

// isSimpleIndex reports whether text starts with brackets that name no variable.
func isSimpleIndex(text string) bool {
	index, _, closed := strings.Cut(text[1:], "]")
	return closed && strings.Trim(index, "0123456789,-@*^/ ") == ""
}

// modify applies the operator of an expansion to its value, and reports whether it has one.
func (b *builder) modify(p *syntax.ParamExp, value *word.Word) bool {
	vague := word.Word{Text: word.Hole, Doubt: word.Any, Secret: value.Secret}
	switch {
	case p.Slice != nil:
		b.arithmetic(p.Slice.Offset, b.dir)
		b.arithmetic(p.Slice.Length, b.dir)
	case p.Repl != nil:
		b.text(p.Repl.Orig, b.dir)
		vague.Secret = b.text(p.Repl.With, b.dir).Secret || vague.Secret
	case p.Exp != nil:
		mark := len(b.vars.log)
		operand := b.text(p.Exp.Word, b.dir)
		b.weaken(mark)
		vague.Secret = vague.Secret || operand.Secret
		if result, ok := b.operate(p, *value, operand); ok {
			vague = result
		}
	default:
		return false
	}
	*value = vague
	return true
}

func (b *builder) operate(p *syntax.ParamExp, value, operand word.Word) (word.Word, bool) {
	// Quotes and backslashes in the operand mean different things in different places.
	literal := p.Exp.Word == nil || p.Exp.Word.Lit() == operand.Text
	switch op := p.Exp.Op; op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if value.Known() && value.Text != "" {
			return value, true
		} else if op == syntax.AssignUnset || op == syntax.AssignUnsetOrNull {
			b.assign(p, b.dir, p.Param.Value, variable{set: true, value: value.Or(operand)})
		}
		return value.Or(operand), literal
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return value, !operand.Secret
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		return word.Word{Text: word.Hole, Doubt: word.Any, Secret: operand.Secret}, true
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix, syntax.RemSmallPrefix, syntax.RemLargePrefix:
		if value.Known() && operand.Known() && literal && !strings.ContainsAny(operand.Text, "[(?") && len(value.Text) < 1024 {
			return word.Of(trim(value.Text, operand.Text, op)), true
		}
	case syntax.OtherParamOps:
		if operand.Text == "P" {
			b.doubt(p, b.dir, "Expanding a value as a prompt can run code.")
		}
	default:
	}
	return value, false
}

// trim removes the shortest or longest prefix or suffix that fits a pattern.
func trim(text, pattern string, op syntax.ParExpOperator) string {
	for i := range len(text) + 1 {
		if op == syntax.RemSmallSuffix || op == syntax.RemLargePrefix {
			i = len(text) - i
		}
		if op == syntax.RemSmallSuffix || op == syntax.RemLargeSuffix {
			if wild.Match(pattern, text[i:]) {
				return text[:i]
			}
		} else if wild.Match(pattern, text[:i]) {
			return text[i:]
		}
	}
	return text
}

// arithmetic follows an expression. Shells evaluate a variable's text as one
// too, subscripts and their substitutions included, so each must be a number.
func (s *shell) arithmetic(expr syntax.ArithmExpr, dir string) {
	s.runner.Trace.Step(1)
	switch expr := expr.(type) {
	case nil:
	case *syntax.Word:
		value := s.text(expr, dir)
		if syntax.ValidName(value.Text) {
			value = s.lookup(value.Text, dir)
		}
		if text := strings.TrimSpace(value.Text); !value.With(text).Numeric() && (expr.Lit() == "" || !isDigit(expr.Lit()[0])) {
			s.doubt(expr, dir, "Arithmetic on a value that is not known to be a number can run code.")
		}
	case *syntax.ParenArithm:
		s.arithmetic(expr.X, dir)
	case *syntax.UnaryArithm:
		if s.arithmetic(expr.X, dir); expr.Op == syntax.Inc || expr.Op == syntax.Dec {
			s.count(expr.X, dir)
		}
	case *syntax.BinaryArithm:
		if target, ok := expr.X.(*syntax.Word); expr.Op != syntax.Assgn || !ok || target.Lit() == "" {
			s.arithmetic(expr.X, dir)
		}
		mark := len(s.vars.log)
		if s.arithmetic(expr.Y, dir); expr.Op != syntax.Comma {
			s.weaken(mark)
		}
		if op := expr.Op.String(); strings.HasSuffix(op, "=") && !catalog.Listed("== != <= >=", op) {
			s.count(expr.X, dir)
		}
	default:
		s.doubt(expr, dir, "The arithmetic cannot be followed.")
	}
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// count records that arithmetic gives a variable some number.
func (s *shell) count(target syntax.ArithmExpr, dir string) {
	if w, ok := target.(*syntax.Word); ok && syntax.ValidName(w.Lit()) {
		s.assign(w, dir, w.Lit(), variable{set: true, value: word.Unknown(word.Number)})
	} else {
		s.doubt(target, dir, "The arithmetic sets a variable that cannot be followed.")
	}
}

// test follows [[ ... ]], which runs nothing but may evaluate arithmetic.
func (s *shell) test(expr syntax.TestExpr, dir string) {
	switch expr := expr.(type) {
	case *syntax.Word:
		s.text(expr, dir)
	case *syntax.ParenTest:
		s.test(expr.X, dir)
	case *syntax.UnaryTest:
		if w, ok := expr.X.(*syntax.Word); (expr.Op == syntax.TsVarSet || expr.Op == syntax.TsRefVar) && (!ok || !syntax.ValidName(w.Lit())) {
			s.doubt(expr, dir, "Testing a variable whose name is not plain can run code.")
		}
		s.test(expr.X, dir)
	case *syntax.BinaryTest:
		mark := len(s.vars.log)
		for _, side := range [...]syntax.TestExpr{expr.X, expr.Y} {
			if w, ok := side.(*syntax.Word); ok && catalog.Listed("-eq -ne -lt -le -gt -ge", expr.Op.String()) {
				s.arithmetic(w, dir)
			} else {
				s.test(side, dir)
			}
		}
		s.weaken(mark)
	}
}

package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gatepost/policy/catalog"
	"gatepost/policy/word"
)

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
			s.noteHiddenCode(expr, dir, "Arithmetic on a value that is not known to be a number can run code.")
		}
		if value.Known() && !isInteger(strings.TrimSpace(value.Text)) {
			s.mayAbort = true
		}
	case *syntax.ParenArithm:
		s.arithmetic(expr.X, dir)
	case *syntax.UnaryArithm:
		s.arithmetic(expr.X, dir)
		if expr.Op == syntax.Inc || expr.Op == syntax.Dec {
			s.count(expr.X, dir)
		}
	case *syntax.BinaryArithm:
		if target, ok := expr.X.(*syntax.Word); expr.Op != syntax.Assgn || !ok || target.Lit() == "" {
			s.arithmetic(expr.X, dir)
		}
		if divisor, ok := expr.Y.(*syntax.Word); catalog.Listed("/ % /= %= **", expr.Op.String()) && (!ok || strings.Trim(divisor.Lit(), "0") == "" || !isInteger(divisor.Lit())) {
			s.mayAbort = true
		}
		mark := len(s.vars.log)
		s.arithmetic(expr.Y, dir)
		if expr.Op != syntax.Comma {
			s.weaken(mark)
		}
		if op := expr.Op.String(); strings.HasSuffix(op, "=") && !catalog.Listed("== != <= >=", op) {
			s.count(expr.X, dir)
		}
	default:
		s.noteHiddenCode(expr, dir, "The arithmetic cannot be followed.")
	}
}

func isInteger(text string) bool {
	_, err := strconv.ParseInt(text, 0, 64)
	return err == nil
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// count records that arithmetic gives a variable some number.
func (s *shell) count(target syntax.ArithmExpr, dir string) {
	if w, ok := target.(*syntax.Word); ok && syntax.ValidName(w.Lit()) {
		s.assign(w, dir, w.Lit(), variable{set: true, value: word.Unknown(word.Number)})
	} else {
		s.noteHiddenCode(target, dir, "The arithmetic sets a variable that cannot be followed.")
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
			s.noteHiddenCode(expr, dir, "Testing a variable whose name is not plain can run code.")
		}
		if w, ok := expr.X.(*syntax.Word); ok && expr.Op == syntax.TsFdTerm {
			s.arithmetic(w, dir)
		} else {
			s.test(expr.X, dir)
		}
	case *syntax.BinaryTest:
		mark := len(s.vars.log)
		for _, side := range [...]syntax.TestExpr{expr.X, expr.Y} {
			if w, ok := side.(*syntax.Word); ok && catalog.Listed(comparisons, expr.Op.String()) {
				s.arithmetic(w, dir)
			} else {
				s.test(side, dir)
			}
		}
		s.weaken(mark)
	}
}

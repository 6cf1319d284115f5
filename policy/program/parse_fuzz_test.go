package program_test

import (
	"strings"
	"testing"

	"gatepost/policy/effect"
	"gatepost/policy/program"
)

// named checks that a reader invents no file name.
func named(t *testing.T, text string, script program.Script) {
	for _, name := range append(script.Reads, script.Writes...) {
		if !strings.Contains(text, name) {
			t.Errorf("%q does not name %q", text, name)
		}
	}
}

func FuzzSed(f *testing.F) {
	for _, seed := range sedPieces {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		named(t, text, program.ReadSed(text))
		if s := program.ReadSed("e date\n" + text); !s.Runs {
			t.Errorf("%q hides the command before it", text)
		}
	})
}

func FuzzAwkAndJq(f *testing.F) {
	for _, seed := range []string{
		`/[/]/ { print $1 > "out"; getline x < "in" } # note`, `{ if (a) /x/; n = 1e3 / 2; printf("%d", a > b) | "sort" }`,
		`.a[] | {env: "\(.b + "\(1)")", c: $ENV} # note`, `import "x" as y; ..|env`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		named(t, text, program.ReadAwk(text))
		if !program.ReadAwk(`BEGIN { system("date") } `+text).Runs || !program.ReadJq("env | "+text).Environment {
			t.Errorf("%q hides the code before it", text)
		}
		if s := program.ReadJq(text); s.Environment && !strings.Contains(strings.ToLower(text), "env") {
			t.Errorf("%q does not read the environment", text)
		}
	})
}

func FuzzRegex(f *testing.F) {
	for i, seed := range regexPieces {
		f.Add("a"+seed+"b", "ab", uint8(i))
	}
	f.Fuzz(func(t *testing.T, pattern, line string, dialect uint8) {
		search := effect.Search{Patterns: []string{pattern}, Syntax: effect.Syntax(dialect % 4)}
		exact := program.CompileSearch(&search)
		if exact != nil && search.Syntax == effect.Fixed && !exact.MatchString(pattern) {
			t.Errorf("the fixed text %q does not match itself", pattern)
		}
		search.IgnoreCase, search.Patterns = true, append(search.Patterns, "other")
		if wider := program.CompileSearch(&search); exact != nil && wider != nil && exact.MatchString(line) && !wider.MatchString(line) {
			t.Errorf("%q no longer matches %q in a wider search", pattern, line)
		}
	})
}

package policy_test

import (
	"os"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

// BenchmarkDecision times a warm decision beside parsing the same commands.
func BenchmarkDecision(b *testing.B) {
	text, err := os.ReadFile("../testdata/bench/commands.txt")
	if err != nil {
		b.Fatal(err)
	}
	commands := strings.Split(strings.TrimSpace(string(text)), "\n")
	w := project(b)
	e := engine(b, w, true)
	b.Run("parse", func(b *testing.B) {
		parser := syntax.NewParser()
		for i := 0; b.Loop(); i++ {
			if _, err := parser.Parse(strings.NewReader(commands[i%len(commands)]), ""); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("decide", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			e.Evaluate(shell(w, commands[i%len(commands)]), nil)
		}
	})
}

package instructions

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestPlainFieldsAgreeWithYAML(t *testing.T) {
	pieces := append(strings.Split("-?:,[]{}#&*!|>'\"%@`~ \t\n.=<\\1é\u0085", ""), ": ", "null", "Null", "true", "---", "a", "b c", "Bash(a:*)")
	random := rand.New(rand.NewPCG(1, 2))
	words := func() string {
		text := []string{"", "a", "key"}[random.IntN(3)]
		for range random.IntN(4) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	same := func(a, b field) bool {
		return a.key == b.key && a.line == b.line && a.column == b.column &&
			a.value.Kind == b.value.Kind && a.value.Value == b.value.Value && b.value.Tag != "!!null"
	}
	plain := 0
	for range 50_000 {
		front := "name: x\n" + words() + ": " + words() + "\nlast: y\n"
		if got, ok := plainFields(front, 1); ok {
			plain++
			if want, err := yamlFields(front, 1); err != nil || !slices.EqualFunc(got, want, same) {
				t.Fatalf("YAML reads %q in another way (%v)", front, err)
			}
		}
	}
	if plain < 1000 {
		t.Errorf("only %d cases were plain", plain)
	}
}

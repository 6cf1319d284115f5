package program_test

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/workspace/fixture"
)

var (
	regexPieces = strings.Fields(`a b A ab é 1 - , . * + ? | ( ) { } ^ $ ] \+ \? \| \( \) \{ \} {1} {2,} {0} {,1} {01} \{1\} \{0,1\} \. \* \\ \w \W \s \S \b \B
		\< \> \d \1 [ab] [^a] [a-c] []a] [^]] [\a] [a\] [[:alpha:]] [^[:digit:]] [[:upper:]] [[:punct:]] (a|b) \(a\|b\) (?i) (?:`)
	sedPieces = append(strings.Fields(`p d ; ; { } ! 1 $ , ~2 /a/ /[/]/ /\// \,a, I s/a/b/ s/ s| s y/a/b/ y/ / / | [ ] [^ [[:alpha:]] [: :] \ \\ g a i\ c :x b bx t # q l =
		w w r e W R x`), "\n", "\n", " ", "w out", "r in", "a\\\n", "\\\n")
)

// rounds is how many generated inputs a test tries.
func rounds(quick int) int {
	if os.Getenv("GATEPOST_TEST_LONG") != "" {
		return quick * 25
	}
	return quick
}

func join(r *rand.Rand, pieces []string, most int) (text string) {
	for range 1 + r.IntN(most) {
		text += pieces[r.IntN(len(pieces))]
	}
	return text
}

func needGNU(t *testing.T, program string) {
	if out, _ := exec.Command(fixture.Need(t, program), "--version").Output(); !strings.Contains(string(out), "(GNU") {
		t.Skipf("%s is not GNU's", program)
	}
}

// Every line that grep prints must be one that the translated pattern matches.
func TestPatternsAgainstGrep(t *testing.T) {
	t.Parallel()
	needGNU(t, "grep")
	r := rand.New(rand.NewPCG(1, 1))
	var lines strings.Builder
	for range 300 {
		lines.WriteString(join(r, strings.Split(`a a b b A B 1 d - , . * + ? | ( ) { } ^ $ ] \ _`, " "), 4) + join(r, []string{"", "", " "}, 1) + "\n")
	}
	compared := 0
	for range rounds(400) {
		search := effect.Search{Patterns: []string{join(r, regexPieces, 4)}, Syntax: effect.Syntax(r.IntN(3)), IgnoreCase: r.IntN(4) == 0}
		re := program.CompileSearch(&search)
		if re == nil {
			continue
		}
		flags := []string{"-G", "-E", "-P"}[search.Syntax]
		if search.IgnoreCase {
			flags += "i"
		}
		grep := exec.Command("grep", flags, "-e", search.Patterns[0])
		grep.Env, grep.Stdin = []string{"LC_ALL=C.UTF-8"}, strings.NewReader(lines.String())
		out, _ := grep.Output()
		for line := range strings.Lines(string(out)) {
			compared++
			if !re.MatchString(strings.TrimSuffix(line, "\n")) {
				t.Errorf("grep %s %q prints %q, which %s does not match", flags, search.Patterns[0], line, re)
				break
			}
		}
	}
	if compared == 0 {
		t.Error("grep printed nothing")
	}
}

// In its sandbox sed refuses the scripts that open files or run commands, and runs none of them.
func TestScriptsAgainstSed(t *testing.T) {
	t.Parallel()
	needGNU(t, "sed")
	r, refused := rand.New(rand.NewPCG(2, 2)), 0
	for range rounds(400) {
		text := join(r, sedPieces, 6) + join(r, []string{"w out", ";e", "\nr in", "/w out"}, 1)
		script := program.ReadSed(text)
		if script.Unclear {
			continue
		}
		sed := exec.Command("sed", "--sandbox", "-n", "-e", text, os.DevNull)
		sed.Env, sed.Dir = []string{"LC_ALL=C"}, os.TempDir()
		out, _ := sed.CombinedOutput()
		if !strings.Contains(string(out), "sandbox") {
			continue
		}
		refused++
		if !script.Runs && len(script.Reads)+len(script.Writes) == 0 {
			t.Errorf("sed finds a file or a command in %q", text)
		}
	}
	if refused == 0 {
		t.Error("sed refused nothing")
	}
}

//go:build unix

package policy_test

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"gatepost/policy"
)

// shapes are ways for a command to be long: a start, a piece to repeat and an
// end. A # in the piece stands for its number.
var shapes = map[string][3]string{
	"list":          {"", "ls docs; ", "ls"},
	"chain":         {"", "ls docs && ", "ls"},
	"pipeline":      {"", "sort -u | ", "cat"},
	"jobs":          {"", "ls docs & ", "wait"},
	"arguments":     {"cat ", "file# ", ""},
	"flags":         {"grep -r ", "-e word# ", "."},
	"word":          {"echo ", `a"b"'c'`, ""},
	"expansions":    {"x=a; echo ", "${x}$x", ""},
	"brackets":      {"echo ", "[", ""},
	"stars":         {"ls ", "*a", ""},
	"globs":         {"ls ", "src/*.go ", ""},
	"braces":        {"echo ", "{a,b} ", ""},
	"substitutions": {"echo ", "$(pwd) ", ""},
	"heredoc":       {"cat > notes.md <<'E'\n", "a line of text\n", "E\n"},
	"open heredoc":  {"cat > notes.md <<E\n", "a line in $PWD\n", "E\n"},
	"heredocs":      {"", "cat <<E\na\nE\n", ""},
	"redirections":  {"ls ", ">out# ", ""},
	"assignments":   {"", "v#=a; ", ""},
	"appends":       {"v=; ", "v+=abc; ", ""},
	"elements":      {"v=(); ", "v+=(a); ", ""},
	"exports":       {"declare ", "v#=$x ", ""},
	"branches":      {"", "if ls; then v#=a; fi; ", ""},
	"cases":         {"case $x in ", "a#) v#=b;; ", "esac"},
	"loop":          {"for i in ", "a# ", "; do echo $i; done"},
	"functions":     {"", "f#() { ls; }; ", ""},
	"directories":   {"", "cd docs; cd ..; ", ""},
	"path":          {"cat ", "docs/../docs/../docs/../go.mod ", ""},
	"deep paths":    {"touch ", "a/b/c/d/e/f/g/h/# ", ""},
	"writes":        {"", "touch f#; ", ""},
	"writes, git":   {"", "touch f#; git status; ", ""},
	"writes, globs": {"", "touch docs/f#; ls src/*; ", ""},
	"writes, grep":  {"", "touch f#; grep -r main src; ", ""},
	"moves":         {"", "mv docs/chapter-#.markdown docs/renamed-chapter-#.markdown; ", ""},
	"unlisted":      {"", "tool# run; ", ""},
	"git":           {"", "git log -1 --stat; ", ""},
	"task":          {"npm test -- ", "a# ", ""},
	"xargs":         {"echo ", "a# ", "| xargs -n1 cat"},
	"find":          {"find . ", "! -name a# ", ""},
	"find branches": {"find . ", "-name a# -o ", "-name b"},
	"sed":           {"sed '", ":a#;s/[a]/b/;", "' go.mod"},
	"sed pieces":    {"sed ", "-e p ", "go.mod"},
	"awk":           {"awk '", "/[/]/ { n++ } # a\n", "' go.mod"},
	"jq":            {"jq ", "--arg a# b ", ". package.json"},
	"pattern":       {"grep -rE '", "a#|", "b' ."},
	"printf":        {"printf '%s %d' ", "a 1 ", ""},
	"test":          {"[ ", "a -a ", "b ]"},
}

// grow returns a command of a shape that is at most size bytes long, and nearly that.
func grow(shape [3]string, size int) string {
	var text strings.Builder
	text.WriteString(shape[0])
	for i := 10_000; text.Len()+len(shape[1])+8+len(shape[2]) <= size; i++ {
		text.WriteString(strings.ReplaceAll(shape[1], "#", strconv.Itoa(i)))
	}
	return text.String() + shape[2]
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail for this process
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkGrowth reports how many times more a command costs when it is ten
// times longer. It counts processor time, which load changes little.
func BenchmarkGrowth(b *testing.B) {
	w := project(b)
	e := engine(b, w, true)
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		b.Run(name, func(b *testing.B) {
			calls := [2]*policy.Call{shell(w, grow(shapes[name], 2_000)), shell(w, grow(shapes[name], 20_000))}
			var spent [2]time.Duration
			for b.Loop() {
				for i, call := range calls {
					start := processorTime()
					for range 10 - 9*i {
						if d := unhurried(e, call, nil); d.Rule == "limit" {
							b.Skip(d.Reason)
						}
					}
					spent[i] += processorTime() - start
				}
			}
			b.ReportMetric(10*float64(spent[1])/float64(spent[0]), "x")
		})
	}
}

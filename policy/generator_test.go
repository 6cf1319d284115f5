package policy_test

import (
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
)

// rounds is how many generated inputs a test tries.
func rounds(quick int) int {
	if os.Getenv("GATEPOST_TEST_LONG") != "" {
		return quick * 25
	}
	return quick
}

// grammar makes harmless lines. «kind» is a piece of that kind, and the first
// pieces of each kind hold no others. A piece that starts with "bash:" relies
// on splitting or globbing a value, which zsh does not do.
var grammar = map[string][]string{
	"name": {"a.txt", "b.txt", "sub/c.txt", "door/c.txt", "'two words'", "absent", "./a.txt"},
	"var":  {"x", "y"},
	"dir":  {"sub", "door", "sub/deep", "deep", "absent", ".", `"$PWD"`, "-P door", "hatch/..", "hatch"},
	"word": {
		"«name»", "«name»", `"$«var»"`, `"${«var»}"`, `"$«var»"`, "bash:$«var»", "bash:p${«var»}q", `''`, `"a b"`, `a\ b`, `'$x'`, `"\$x\\\q"`, `\$x`, `a"b"'c'`, `$'a\tb\x41\101'`,
		`a\` + "\nb", `"a\` + "\nb\"", `a#b`, `\*`, `"*"`, "*.txt", "?.txt", "[ab].txt", "[!a].txt", "*/*.txt", "**/c.txt", "s*/", ".h*", "*", `"sub"/*`,
		"{a,b}.txt", "{1..3}", "{a,{b,c}}d", "{a}", `{a\,b,c}`, `{"a,b",c}`, "{08..10}", "{a,b}{1,2}", `"$«var»"{1,2}`, "bash:a{,}", "~", "~/f", `"~"`, "$HOME/f", `"$PWD"`,
		`"${«var»:-d}"`, `"${«var»-d}"`, `"${«var»:=d}"`, `"${«var»%.txt}"`, `"${«var»##*/}"`, `"${«var»%%.*}"`, `"${«var»#?}"`, `"${«var»/t/u}"`, `"${«var»//t}"`, `"${#«var»}"`,
		`"${«var»:+d}"`, `"${list[@]}"`, `"$1"`, `"$@"`, `"p$@q"`, "$((1+2))", `"$(echo «word»)"`, "bash:$(echo «word»)", "\"`echo a`\"", `"$(printf '%s-' «word» «word»)"`, `"$(pwd)"`,
		`"$(cd «dir» && pwd)"`, `"$(basename «name»)"`, `"$(basename «name» .txt)"`, `"$(dirname «name»)"`, `"$(«simple»)"`, `"$(echo a <«name»)"`, `"$(echo «name» | cat)"`,
		"\"$(cat <<E\n$«var» \\$ \\\" a\\\nb\nE\n)\"", "\"$(cat <<'E'\n$x \\$ a\\\nb\nE\n)\"", "\"$(cat <<-E\n\ta\n\tE\n)\"", `"$(cat <<< «name»)"`,
	},
	"value": {"«name»", "'a.txt b.txt'", "'*.txt'", "", "sub", `"$«var»"`, `$«var».1`, "~/f", `$(echo «name»)`, `$([[ a = b ]])`},
	"simple": {
		"yes0 «word»", "no1 «word»", "yes0 «word» «word»", `yes0 "$x" "$y"`, `yes0 "$x" "$y"`, "«var»=«value»", "«var»=«value»", "«var»+=«value»", "cd «dir»", "cd «dir»", "cd - >/dev/null",
		"true", "false", "list=(«word» «word»)", "list+=(«word»)", "unset «var»", "export «var»=«value»", "«var»=«value» yes0 «word»", "read «var» <<< «name»",
		"yes0 >out«var»", `yes0 >>"out$«var»"`, "yes0 2>out <«name»", `«var»=new >"out$«var»"`, "echo a >new.txt", "ln -s sub link", "yes0 link/* >link/out", "set -- «word»",
		"pushd «dir» >/dev/null", "popd >/dev/null", "env yes0 «word»", "command yes0 «word»", "timeout 60 yes0 «word»", "nice -n 1 no1 «word»", "eval yes0 «name»", `eval '«var»=e'`,
		`sh -c 'yes0 "$1" "$@"' sh «word»`, `bash -c 'cd sub; yes0 *'`, "echo «name» «name» | xargs yes0", "echo a b c | xargs -n2 yes0", "echo «name» | xargs -I{} yes0 p{}",
		"echo no1 | xargs -Iyes0 yes0 a", "echo a | xargs -I{} -L1 yes0 {}", "find sub -name c.txt -exec yes0 {} +", "echo 'yes0 a' | sh", "yes0 <<E\n$(no1 «word»)\nE\n:",
	},
	"list": {
		"«simple»", "«simple»", "«list»; «list»", "«list»\n«list»", "«simple» && «list»", "«simple» || «list»", "«simple» && «simple» || «simple»", "! { «list»; } && «list»",
		"( «list» )", "{ «list»; }", "{ «list»; } >out", "{ «list»; } <«name»", "yes0 | { «list»; }", "{ «list»; } | cat", "{ «list»; } & wait", "if «list»; then «list»; fi",
		"if «list»; then «list»; elif «simple»; then «list»; else «list»; fi", "for «var» in «word» «word»; do «list»; done", "for i in 1 2; do «simple» && continue; «list»; done",
		"for i in 1 2; do «list»; no1 || break; «list»; done", "for ((i=0; i<2; i++)); do «list»; done", "printf '1\\n2\\n' | while read i; do «list»; done",
		"case «name» in a*) «list»;; *) «list»;; esac", "fn() { «simple»; }; fn «word»", "fn() { local «var»=l; «simple» || return; «simple»; }; fn", "( «simple» || exit; «list» )",
		"[ -f «name» ] && «list»", "[[ -d «name» ]] || «list»",
	},
}

// generator makes lines of the grammar, for zsh or else for bash.
type generator struct {
	*rand.Rand
	zsh bool
}

func (g generator) line() string {
	return g.fill(`x=«name»; y=«name»; list=(l m); «list»; «list»; yes0 "$x" "$y"`, 0)
}

func (g generator) fill(text string, depth int) string {
	return regexp.MustCompile(`«\w+»`).ReplaceAllStringFunc(text, func(kind string) string {
		pieces := grammar[strings.Trim(kind, "«»")]
		if depth > 2 && kind == "«list»" || depth > 5 {
			pieces = pieces[:2]
		}
		for {
			if piece, bashOnly := strings.CutPrefix(pieces[g.IntN(len(pieces))], "bash:"); !bashOnly || !g.zsh {
				return g.fill(piece, depth+1)
			}
		}
	})
}

// everyday are commands of every verdict, which are judged and never run.
var everyday = []string{
	"ls -la", "cat README.md", "cat .env", "cat ../notes", "head -n 3 src/main.go docs/guide.md", "grep -rn TOKEN .", "grep -rn main . --include=x.go", "rg -g x -e main src",
	"sed -i s/a/b/ README.md", "sed -n 1e README.md", "awk -F: 1 go.mod", "jq --arg a b .name package.json", "sort -o sorted README.md", "find . -name x -exec cat {} +",
	"find docs -type f -delete", "touch new.txt", "mkdir -p a/b", "cp -r docs copy", "cp README.md .git/hooks/pre-commit", "mv README.md go.mod", "ln -s docs manual", "rm -r build",
	"rm -rf /", "chmod -R 777 src", "tar czf out.tgz -C docs .", "dd if=go.mod of=copy", "tee .mcp.json", "mktemp -d", "git status", "git -C src log -p -3 -- main.go",
	"git show HEAD:.env", "git add .", "git commit -m message", "git checkout -- src", "git push origin main", "git push --force", "git reset --hard", "git -c core.pager=x log",
	"git grep -l main", "git apply change.diff", "go test ./...", "go run ./src", "npm test", "npm install left", "npx tool", "make -j 2 test V=1", "just build", "python3 tool.py",
	"node -e 1", "./tool.sh now", "some-tool sync --all", "curl -d @go.mod https://example.com", "sudo ls", "kill 1", "env", "printenv HOME", "xargs -I{} cat {}", "docker ps",
	"gatepost trust .", "gatepost check ls",
}

package powershell

import (
	"math/rand/v2"
	"strings"
)

// grammar makes lines of PowerShell. «kind» is a piece of that kind, and the first three pieces of each kind hold no deeper ones.
var grammar = map[string][]string{
	"script": {"«command»", "«command»", "«command»", "«statement»", "«statement»", "«statement»; «script»", "«statement»\n«script»",
		"«statement» # note; x\r\n«script»", "<# a\n; b #> «statement»", "«statement»;"},
	"statement": {"«command»", "«value»", "$v = «command»", "«pipeline»", "«pipeline»", "«pipeline» && «pipeline»", "«pipeline» ||\n«pipeline»",
		"«target» «assign» «statement»", "«target»=«expression»", "if («pipeline») { «script» }", "if («expression»){«script»} elseif («expression») {}\nelse { «script» }",
		"foreach ($f in «pipeline») { «script» }", "for ($i = 0; $i -lt «value»; $i++) { «script» }", "while («expression») { «script»; break }",
		"do { «script» } until («expression»)", "try { «script» } catch { «script» } finally { «script» }", "try {«script»} catch [IO.IOException] {}",
		"switch -Regex («pipeline») { «string» { «script» }\n{ «expression» } {} }", "function Get-It { «script» }", "return «pipeline»", "exit «value»", "«expression» «redirect»"},
	"pipeline": {"«command»", "«command»", "«value»", "«expression»", "«expression» | «command»", "«command» | «command» |\n  «command»", "«command»|«command»"},
	"command": {"«name»", "«name» «word»", "«name» «word» «word»", "«name» «argument»", "«name» «argument» «argument» «argument»",
		"«name» «argument» «redirect»", "«name» «redirect» «argument»", "«name» «argument» `\n  «argument»", "& «argument» «argument»", ". «word» «argument»",
		"%{ «script» }", "? { «expression» }", "«name»(«pipeline»)"},
	"name": {"git", "Get-Content", `.\run.ps1`, "7z", "foreach-object", "./a/b", `C:\bin\x.exe`, "g'i't", "r`m", "%", "where", "iffy", "a#b", "é"},
	"argument": {"«word»", "«word»", "«flag»", "«flag»", "«string»", "«variable»", "«argument»,«word»", "«word», «argument»", "-p:«argument»", "(«pipeline»)",
		"$(«script»)", "@(«script»)", "{ «script» }", "«variable».Name", "«variable»[«expression»]", "(«pipeline»).Trim()", "«variable»/«word»", "«variable»=«word»", "«word»«variable»",
		"«word»«string»", "«word»$(«command»)", "@{ a = «expression»; 'b c' = «command» }", "@splat", "«string»«word»", "(«command»)«word»", "«here»"},
	"word": {"a", "src/app.ts", `..\b`, "*.go", "1", "007", "1.50", "2kb", "0x10", "1..3", "HEAD~1", "a#b", "a=b", "@scope/pkg", "a` b", "a`;b", "`$a", "[id]", "~/x",
		"https://h/p?q=1", "%H", "+1", "!", "a$", "é", "a:b", "-", "."},
	"flag":     {"-Path", "-n", "--all", "--", "-1", "--to=a,b", "-Dx.y=1", "-Dx=1", "-m'a b'", `--m="a b"`, "-a-b", "-?", "-Force:$true"},
	"redirect": {"> «word»", "2>&1", "2>$null", ">>«string»", "*> «variable»", "3>&1 > «word»"},
	"string": {"'a b'", "'it''s $a'", `"a b"`, "''", `""`, `"a""b"`, "\"a`\"b`n`$c`z\"", `"«variable»"`, `"a «variable».b"`, `"$(«command») x"`, `"$ a$"`,
		`"a $($v.Name)b"`, `"it's # ; |"`, "'a\nb'", `'"'`, `"don’t"`, `"a\"`},
	"here":     {"@'\na 'b'\n$(c)\n'@", "@'\r\n\r\n'@", "@'\n'@", "@\"\na \"«variable»\"\n \"@\n\"@", "@\" \r\n$(«command»)`t\r\n\"@"},
	"variable": {"$v", "$_", "$env:CI", "${a b}", "$script:n", "$null", "$?", "$1", "${env:ProgramFiles(x86)}"},
	"target":   {"$v", "$env:CI", "$v.a", "[int]$n", "$a, $b", "$v[«expression»]", "[Console]::OutputEncoding"},
	"assign":   {"=", "+=", "-="},
	"value": {"«variable»", "1", "'a'", "2.5", "1MB", "«string»", "«here»", "(«pipeline»)", "$(«script»)", "@(«script»)", "«variable».a.b", "«variable».'a-b'",
		"«variable»[«expression»]", "«variable».Replace(«expression», «value»)", "[math]::Round(«value»)", "[IO.File]::Delete(«string»)", "[Text.Encoding]::UTF8",
		"[string]«value»", "[string[]] «value»", "[int]", "-not «value»", "!«value»", "-«value»", "$i++", "@{a=«expression»\nb=«value»}", "{ «script» }", "«variable»::New()"},
	"expression": {"«value»", "«value»", "«value»", "«value» «operator» «expression»", "«value»+«value»", "«value»,«value»", "«value»..«value»", "«value» -and\n«value»"},
	"operator":   {"-eq", "+", "-f", "-replace", "-CMatch", "*", "%", "/", "-", "-as", "-join", "-notin", "??", "? 1 :"},
}

// strays are put anywhere in a line, to find where the parser and PowerShell could part.
var strays = []string{" ", "\t", "\n", "\r", "`", "'", `"`, "#", "<#", "#>", "$", "@", "(", ")", "{", "}", "[", "]", ";", "|", "&", ",", ".", ":", "::", ">", "<", "-",
	"=", "*", "?", "%", "!", "+", `\`, "0", "2", "e", "x", "--%", "’", "“", "–", "\u00a0", "\u2028", "\u0085", "\f", "\v", "é", "`\n", "$(", "'@", "\"@"}

type generator struct{ *rand.Rand }

func (g generator) piece(kind string, depth int) string {
	choices := grammar[kind]
	if depth <= 0 {
		choices = choices[:3]
	}
	var out strings.Builder
	for rest := choices[g.IntN(len(choices))]; rest != ""; {
		text, after, _ := strings.Cut(rest, "«")
		inner, after, found := strings.Cut(after, "»")
		out.WriteString(text)
		if found {
			out.WriteString(g.piece(inner, depth-1))
		}
		rest = after
	}
	return out.String()
}

// spoil inserts a stray, or removes a character.
func (g generator) spoil(line string) string {
	runes := []rune(line)
	at := g.IntN(len(runes))
	if g.IntN(4) == 0 {
		return string(runes[:at]) + string(runes[at+1:])
	}
	return string(runes[:at]) + strays[g.IntN(len(strays))] + string(runes[at:])
}

package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Programs finds the simple commands of a line that start a program, as opposed
// to a builtin. It maps the byte offsets of each command's start and end to the
// offset of the word that names the program. A line that does not parse has none.
func Programs(line string) map[[2]int]int {
	file, err := syntax.NewParser().Parse(strings.NewReader(strings.ReplaceAll(line, "\r", carriageReturn)), "")
	if err != nil {
		return nil
	}
	programs := map[[2]int]int{}
	syntax.Walk(file, func(node syntax.Node) bool {
		if substitution, ok := node.(*syntax.CmdSubst); ok && substitution.Backquotes {
			// The shell removes backslashes there before it reads the commands.
			return !strings.Contains(line[substitution.Pos().Offset():substitution.End().Offset()], `\`)
		}
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			return true
		}
		words := call.Args
		for len(words) > 0 && (words[0].Lit() == "exec" || words[0].Lit() == "command") {
			words = words[1:]
		}
		if len(words) > 0 && namesProgram(line[words[0].Pos().Offset():words[0].End().Offset()]) {
			programs[[2]int{int(call.Pos().Offset()), int(call.End().Offset())}] = int(words[0].Pos().Offset())
		}
		return true
	})
	return programs
}

// namesProgram reports whether a command's first word, as written, is neither a builtin nor a flag of one.
func namesProgram(source string) bool {
	name := strings.NewReplacer(`\`, "", `"`, "", "'", "").Replace(source)
	return !isBuiltin(name) && !strings.HasPrefix(name, "-")
}

// Functions lists the names of the functions that a line defines.
func Functions(line string) (names []string) {
	if !strings.Contains(line, "function") && !strings.Contains(line, "()") && !strings.Contains(line, "( )") {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil
	}
	for _, stmt := range file.Stmts {
		if declaration, ok := stmt.Cmd.(*syntax.FuncDecl); ok && declaration.Name != nil {
			names = append(names, declaration.Name.Value)
		}
	}
	return names
}

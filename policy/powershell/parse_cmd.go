package powershell

import (
	"strings"

	"gatepost/policy/catalog"
)

// cmdBuiltin describes a command of cmd's own as a cmdlet.
type cmdBuiltin struct {
	cmdlet string
	// switches gives the parameter for each switch, or "" for one that changes no effect.
	switches map[string]string
	// list is set when all its operands are paths of one parameter.
	list bool
}

func findCmdBuiltin(name string) (cmdBuiltin, bool) {
	switch name {
	case "cd", "chdir":
		return cmdBuiltin{"Set-Location", map[string]string{"d": ""}, false}, true
	case "dir":
		switches := map[string]string{"s": "-Recurse", "b": "", "a": "", "ad": "", "a-d": "", "a:d": "", "a:-d": "", "w": "", "on": "", "od": "", "o-d": ""}
		return cmdBuiltin{"Get-ChildItem", switches, true}, true
	case "type":
		return cmdBuiltin{"Get-Content", nil, true}, true
	case "del", "erase":
		return cmdBuiltin{"Remove-Item", map[string]string{"f": "-Force", "q": ""}, true}, true
	case "rd", "rmdir":
		return cmdBuiltin{"Remove-Item", map[string]string{"s": "-Recurse", "q": "-Force"}, true}, true
	case "md", "mkdir":
		return cmdBuiltin{"mkdir", nil, true}, true
	case "copy":
		return cmdBuiltin{"Copy-Item", map[string]string{"y": ""}, false}, true
	case "move":
		return cmdBuiltin{"Move-Item", map[string]string{"y": ""}, false}, true
	case "ren", "rename":
		return cmdBuiltin{"Rename-Item", nil, false}, true
	}
	return cmdBuiltin{}, false
}

// otherCmdBuiltins are the commands of cmd's own that the parser leaves out.
const otherCmdBuiltins = "assoc break call color date dpath endlocal exit for ftype goto if keys mklink path pause popd prompt pushd rem " +
	"setlocal shift start time title verify vol"

// parseCmd reads plain commands of cmd, with its operators and redirections, as the
// PowerShell that does the same. It leaves out variables, escapes and parentheses.
func parseCmd(source string) (statements []*node, err error) {
	defer recoverSyntaxError(&err)
	p := parser{source: strings.TrimRight(source, "\r\n")}
	if at := strings.IndexAny(p.source, "%^!\r\n\x00"); at >= 0 {
		p.pos = at
		p.unexpected()
	}
	for conditional := false; p.rest() != ""; {
		stages := []*node{p.cmdCommand()}
		for p.peek(0) == '|' && p.peek(1) != '|' {
			p.pos++
			stages = append(stages, p.cmdCommand())
		}
		statement := stages[0]
		if len(stages) > 1 {
			statement = spanning(pipelineNode, "", stages...)
		}
		if conditional {
			statement = spanning(chainNode, "", &node{kind: groupNode, start: statement.start}, statement)
		}
		statements = append(statements, statement)
		conditional = p.accept("&&") || p.accept("||")
		if !conditional {
			p.accept("&")
		}
	}
	return statements, nil
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// cmdWord reads up to a blank or an operator outside quotes, and keeps the quotes.
func (p *parser) cmdWord() string {
	quoted := false
	text := p.take(func(c byte) bool {
		quoted = quoted != (c == '"')
		return quoted || strings.IndexByte(" \t&|<>()", c) < 0
	})
	if text == "" || quoted {
		p.unexpected()
	}
	return text
}

func (p *parser) cmdCommand() *node {
	p.take(isBlank)
	n := &node{kind: commandNode, start: p.pos}
	var written []string
	for !p.at("\x00&|") {
		if p.at(">") || p.at("12") && p.peek(1) == '>' {
			n.redirects = append(n.redirects, p.cmdRedirection())
		} else {
			written = append(written, p.cmdWord())
		}
		n.end = p.pos
		p.take(isBlank)
	}
	if written == nil {
		p.unexpected()
	}
	name := strings.ToLower(strings.TrimPrefix(written[0], "@"))
	// A name of cmd's own also ends at these.
	head := name[:strings.IndexAny(name+"/", `/\.:+[],;=`)]
	builtin, isBuiltin := findCmdBuiltin(head)
	switch {
	case name == "set" && len(written) == 2 && n.redirects == nil:
		return p.cmdSet(n, strings.Trim(written[1], `"`))
	case len(written) == 1 && name == "echo.", len(written) == 2 && name == "type" && strings.EqualFold(written[1], "nul"):
		n.children = []*node{{kind: stringNode, text: "Write-Output"}, {kind: stringNode}}
	case name == "echo" || name == "ver" || name == "cls" || name == "cd" && len(written) == 1:
		n.children = []*node{{kind: stringNode, text: "Out-String"}}
	case isBuiltin && head == name:
		n.children = p.cmdArguments(builtin, written[1:])
	case isBuiltin || catalog.Listed(otherCmdBuiltins+" set echo", head) || strings.ContainsAny(name, ",;="):
		p.fail("`" + name + "`")
	default:
		n.text = "&"
		arguments := splitArguments(strings.TrimPrefix(strings.Join(written, " "), "@"))
		for i, w := range arguments {
			bare := len(arguments) != len(written) || written[i] == w.Text
			n.children = append(n.children, &node{kind: stringNode, text: w.Text, bare: bare})
		}
		if n.children == nil {
			p.unexpected()
		}
	}
	return n
}

// cmdSet turns "set NAME=VALUE" into an assignment.
func (p *parser) cmdSet(command *node, setting string) *node {
	name, text, found := strings.Cut(setting, "=")
	if !found || strings.ContainsAny(name, `/"`) {
		p.fail("`set` without a plain name and value")
	}
	target := &node{kind: variableNode, start: command.start, end: command.end, text: "env:" + name}
	return spanning(assignmentNode, "=", target, &node{kind: stringNode, end: command.end, text: text})
}

func (p *parser) cmdRedirection() *node {
	start := p.pos
	p.pos += strings.IndexByte(p.rest(), '>') + 1
	if p.accept("&1") || p.accept("&2") {
		return p.finish(redirectNode, start, p.source[start:p.pos])
	}
	p.accept(">")
	operator := p.source[start:p.pos]
	p.take(isBlank)
	target := p.cmdPath(p.cmdWord())
	if strings.EqualFold(target.text, "nul") {
		target = &node{kind: variableNode, text: "null"}
	}
	return p.finish(redirectNode, start, operator, target)
}

// cmdPath turns a path into one that means the same to a cmdlet.
func (p *parser) cmdPath(written string) *node {
	// These divide the operands of cmd's own commands, or start a switch.
	if !strings.HasPrefix(written, `"`) && strings.ContainsAny(written, ",;=+/") || strings.Count(written, `"`) > 2 || strings.ContainsAny(written, "`[?") {
		p.fail("the path " + written)
	}
	text := strings.ReplaceAll(written, `"`, "")
	if strings.HasPrefix(text, "~") {
		text = "./" + text
	}
	if stem, found := strings.CutSuffix(text, ".*"); found {
		text = strings.TrimSuffix(stem, "*") + "*" // it also matches a name without a dot
	}
	return &node{kind: stringNode, text: text}
}

// cmdArguments returns the name and arguments of the cmdlet for a command of cmd's own.
func (p *parser) cmdArguments(builtin cmdBuiltin, written []string) []*node {
	children := []*node{{kind: stringNode, text: builtin.cmdlet}}
	var paths []*node
	for _, text := range written {
		if strings.EqualFold(text, "nul") {
			p.fail("nul")
		}
		if !strings.HasPrefix(text, "/") {
			paths = append(paths, p.cmdPath(text))
			continue
		}
		for name := range strings.SplitSeq(strings.TrimLeft(strings.ToLower(text), "/"), "/") {
			parameter, known := builtin.switches[name]
			if !known {
				p.fail("the switch /" + name)
			} else if parameter != "" {
				children = append(children, &node{kind: parameterNode, text: parameter})
			}
		}
	}
	if builtin.list && len(paths) > 1 {
		return append(children, &node{kind: arrayNode, children: paths})
	}
	if !builtin.list && len(paths) > 1 && hasWildcard(paths[1].text) {
		p.fail("a wildcard in a new name")
	}
	return append(children, paths...)
}

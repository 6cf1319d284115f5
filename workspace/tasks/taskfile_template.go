package tasks

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"text/template/parse"

	"gatepost/workspace/display"
)

// render fills in a Go template. What is not plain text or a variable is unknown.
func (t *taskfile) render(text string, vars table) string {
	if !strings.Contains(text, "{{") {
		return text
	} else if !t.enter(len(text)) {
		return unknown
	}
	defer t.leave()
	tree := parse.New("")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", map[string]*parse.Tree{}); err != nil {
		t.fail()
		return unknown
	}
	return t.renderList(tree.Root, vars)
}

func (t *taskfile) renderList(list *parse.ListNode, vars table) string {
	if list == nil {
		return ""
	}
	var out strings.Builder
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.TextNode:
			out.Write(node.Text)
		case *parse.ActionNode:
			if len(node.Pipe.Decl) == 0 {
				out.WriteString(t.pipeline(node.Pipe, vars))
			}
		case *parse.IfNode:
			out.WriteString(t.branch(&node.BranchNode, vars))
		case *parse.WithNode:
			out.WriteString(t.branch(&node.BranchNode, vars))
		case *parse.RangeNode:
			out.WriteString(t.branch(&node.BranchNode, vars))
		default:
			out.WriteString(unknown)
		}
		if !t.spend(out.Len()) {
			return unknown
		}
	}
	return out.String()
}

// branch renders one side of a condition. Another run takes the other side.
func (t *taskfile) branch(node *parse.BranchNode, vars table) string {
	if t.choices != nil && t.choose(node.Pipe.String()) {
		return t.renderList(node.ElseList, vars)
	}
	return t.renderList(node.List, vars)
}

func (t *taskfile) pipeline(pipe *parse.PipeNode, vars table) (value string) {
	for i, command := range pipe.Cmds {
		var args []string
		for _, node := range command.Args[1:] {
			args = append(args, t.operand(node, vars))
		}
		if i > 0 {
			args = append(args, value)
		}
		switch function := command.Args[0].String(); {
		case len(args) == 0:
			value = t.operand(command.Args[0], vars)
		case function == "default" && len(args) == 2:
			value = cmp.Or(args[1], args[0])
			if value == unknown && t.choices != nil && !t.choose(pipe.String()) {
				value = args[0]
			}
		case (function == "q" || function == "shellQuote") && len(args) == 1:
			value = display.ShellQuote(args[0])
		default:
			value = unknown
		}
	}
	return value
}

func (t *taskfile) operand(node parse.Node, vars table) string {
	switch node := node.(type) {
	case *parse.StringNode:
		return node.Text
	case *parse.NumberNode:
		return node.Text
	case *parse.PipeNode:
		return t.pipeline(node, vars)
	case *parse.FieldNode:
		return t.value(strings.Join(node.Ident, "."), vars)
	case *parse.IdentifierNode:
		if value, ok := map[string]string{"exeExt": "", "OS": runtime.GOOS, "ARCH": runtime.GOARCH}[node.Ident]; ok {
			return value
		}
	}
	return unknown
}

// value returns a variable. In its own definition it has the value from the command line, or none.
func (t *taskfile) value(name string, vars table) string {
	switch value := vars[name].(type) {
	case string:
		return t.render(value, overlay(vars, table{name: textOf(t.overrides[name])}))
	case bool, int, float64:
		return fmt.Sprint(value)
	case nil:
		if name == "TASKFILE_DIR" {
			return filepath.Dir(t.file)
		}
	}
	return unknown
}

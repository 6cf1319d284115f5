package acp

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gatepost/policy"
	"gatepost/rpc/gate"
	"gatepost/rpc/hook"
	"gatepost/workspace/agent"
	"gatepost/workspace/display"
)

type variable struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// terminal judges terminal/create, and routes it through `gatepost exec` when the settings need that.
func (p *proxy) terminal(r *request) {
	var params struct {
		Command, Cwd string
		Args         []string
		Env          []variable
	}
	err := decode(r.Params, &params)
	cwd := cmp.Or(params.Cwd, r.chat.caller.Cwd)
	oddName := slices.ContainsFunc(params.Env, func(v variable) bool { return !syntax.ValidName(v.Name) })
	if err != nil || params.Command == "" || !filepath.IsAbs(cwd) || oddName {
		p.agent.fail(r.ID, codeParams, "Gatepost cannot judge this terminal/create: it needs a command, an absolute cwd and plain variable names.")
		return
	}
	// Editors give a command without arguments to a shell.
	line := params.Command
	if len(params.Args) > 0 {
		line = display.ShellLine(append([]string{params.Command}, params.Args...))
	}
	markers := []variable{{agent.ShellVariable, agent.ShellValue(p.dirs)}}
	var exports strings.Builder
	for _, v := range params.Env {
		if v == (variable{"CLAUDECODE", "1"}) { // only says who runs the command
			markers = append(markers, v)
		} else {
			exports.WriteString("export " + v.Name + "=" + display.ShellWord(v.Value) + "; ")
		}
	}
	call := policy.Call{Tool: policy.Shell, Cwd: cwd, Input: policy.Input{Command: exports.String() + line}}
	req := &gate.Request{Calls: hook.InAnyShell(call)}
	for i := 1; i < len(req.Calls); i++ {
		req.Calls[i].Input.Command = line // the first reading has the variables
	}
	req.Can.Rewrite = true
	answer, ok := p.admit(&stage{request: r}, req)
	if !ok {
		return
	}
	changes := object{"cwd": cwd, "env": append(params.Env, markers[0])}
	if answer.Command != "" {
		changes["command"] = "/bin/sh"
		changes["args"] = []string{"-c", answer.Command}
		changes["env"] = markers
	}
	r.change(changes)
	p.editor.write(r.line)
}

// output hides the secrets in what a command has printed.
func (p *proxy) output(r *request) { p.forwardRedacted(r, "output", nil) }

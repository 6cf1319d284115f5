package approval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gatepost/policy"
	"gatepost/policy/effect"
	"gatepost/policy/word"
	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/file"
)

// Limits on what a prompt shows of scripts.
const (
	maxScripts     = 4
	maxScriptLines = 200
	maxScriptBytes = 1 << 20
	maxLineLength  = 400 // in characters
)

// script is a file or a task that a command which asks would run.
type script struct {
	// path is the real path of a file. It is empty for a task, whose commands are in body.
	path, task string
	body       []string
	// written is set when the call changes the file first, and text then is what it puts there, if it spells that out.
	written bool
	text    *string
}

// scriptsAskedAbout lists the scripts and tasks of the commands that ask. A file of credentials is none.
func scriptsAskedAbout(question *Question) (scripts []script) {
	asks := question.Decision.Asks()
	for _, call := range question.Calls {
		for i := range call.Parts {
			part := &call.Parts[i]
			asked := slices.ContainsFunc(asks, func(f policy.Finding) bool { return f.Start == part.Start })
			if call.Tool != policy.Shell || !asked {
				continue
			}
			for _, s := range scriptsOf(call.Parts, i) {
				secret := slices.ContainsFunc(question.Decision.Findings, func(f policy.Finding) bool { return f.Kind == effect.SecretsFile && f.Path == s.path })
				shown := slices.ContainsFunc(scripts, func(other script) bool { return other.path == s.path && other.task == s.task })
				if !secret && !shown && len(scripts) < maxScripts {
					scripts = append(scripts, s)
				}
			}
		}
	}
	return scripts
}

// scriptsOf lists the task and the files that the part at an index runs.
func scriptsOf(parts []effect.Part, index int) (scripts []script) {
	part := &parts[index]
	if part.TaskName != "" && part.Task == 0 {
		task := script{task: part.TaskName}
		for _, inner := range parts[index+1:] {
			if inner.Task == 0 {
				break
			} else if len(inner.Argv) > 0 && !inner.Quiet {
				task.body = append(task.body, word.Show(display.ShellLine(inner.Argv)))
			}
		}
		if len(task.body) > 0 {
			scripts = append(scripts, task)
		}
	}
	if !part.Has(func(e effect.Effect) bool { return e.Kind == effect.UnlistedCommand }) {
		return scripts // a listed tool that the project has installed
	}
	for _, e := range part.Effects {
		if e.Op == effect.Run {
			scripts = append(scripts, fileScript(parts[:index], e.Real))
		}
	}
	return scripts
}

// fileScript describes a file as it will be after some earlier parts.
func fileScript(earlier []effect.Part, real string) script {
	s := script{path: real}
	for i := range earlier {
		changesMode := len(earlier[i].Argv) > 0 && earlier[i].Argv[0] == "chmod"
		for _, e := range earlier[i].Effects {
			if e.Op != effect.Write || e.Real != real || changesMode {
				continue
			}
			s.written, s.text = true, e.Content
			if e.Append {
				s.text = nil
			}
		}
	}
	return s
}

// showScripts returns the redacted text of each script that has one.
func (p *previewer) showScripts() []wire.Impact {
	impacts := []wire.Impact{}
	for _, s := range p.scripts {
		name := "the script " + display.Path(s.path, p.top, p.dirs.Home)
		text, err := strings.Join(s.body, "\n"), error(nil)
		switch {
		case s.task != "":
			name = "the task " + s.task
		case s.text != nil:
			text = *s.text
		case s.written:
			impacts = append(impacts, p.notShown(name, "this call changes it first"))
			continue
		default:
			text, err = file.ReadText(s.path, maxScriptBytes)
		}
		if err == nil && !strings.Contains(text, "\x00") {
			impacts = append(impacts, p.showScript(name, text))
		} else {
			impacts = append(impacts, p.notShown(name, "it is missing, larger than 1 MiB or not text"))
		}
	}
	return impacts
}

func (p *previewer) notShown(name, why string) wire.Impact {
	return wire.Impact{Title: display.Visible(p.hide("Runs " + name + ", which cannot be shown: " + why)), Lines: []string{}}
}

// showScript lists a script's lines. Its title quotes the first commands, for a prompt that has room for one line.
func (p *previewer) showScript(name, text string) wire.Impact {
	// Cutting comes second, so that it leaves no half of a secret.
	text = strings.ToValidUTF8(p.hide(strings.ReplaceAll(text, "\r\n", "\n")), "\uFFFD")
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	impact := wire.Impact{Lines: []string{}}
	var commands []string
	for _, line := range lines[:min(len(lines), maxScriptLines)] {
		if characters := []rune(line); len(characters) > maxLineLength {
			line = fmt.Sprintf("%s… (%d more characters)", string(characters[:maxLineLength]), len(characters)-maxLineLength)
		}
		impact.Lines = append(impact.Lines, display.Visible(strings.ReplaceAll(line, "\t", "    ")))
		if code := strings.TrimSpace(line); code != "" && !strings.HasPrefix(code, "#") && !strings.HasPrefix(code, "//") {
			commands = append(commands, code)
		}
	}
	if more := len(lines) - maxScriptLines; more > 0 {
		impact.Lines = append(impact.Lines, "… and "+display.Count(more, "more line"))
	}
	start := display.Summary(cmp.Or(strings.Join(commands, "; "), "no command"))
	impact.Title = fmt.Sprintf("Runs %s (%s): %s", display.Visible(p.hide(name)), display.Count(len(lines), "line"), start)
	return impact
}

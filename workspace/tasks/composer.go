package tasks

import (
	"path/filepath"
	"slices"
	"strings"

	"gatepost/workspace/display"
)

func findComposer(s *search, dir, name string) bool {
	config, file := nearestTable(s, dir, "composer.json")
	scripts, aliases := subtable(config, "scripts"), subtable(config, "scripts-aliases")
	for _, script := range sortedKeys(aliases) {
		if scripts[name] == nil && slices.Contains(texts(aliases[script]), name) {
			name, s.task.Name = script, script
		}
	}
	if scripts[name] == nil {
		return false
	}
	for _, event := range [...]string{"init", "pre-command-run"} { // these come before every command
		if scripts[event] != nil && event != name {
			addComposerScript(s, scripts, filepath.Dir(file), event, "", false)
		}
	}
	addComposerScript(s, scripts, filepath.Dir(file), name, "", true)
	return true
}

// addComposerScript adds a script's commands, each followed by the shell text args.
func addComposerScript(s *search, scripts table, dir, name, args string, main bool) {
	s.once(name+"\n"+args, name, func() {
		if scripts[name] == nil {
			s.opaque()
		}
		for _, line := range texts(scripts[name]) {
			takesArgs := main && !strings.Contains(line, "@no_additional_args")
			line = strings.NewReplacer("@no_additional_args", "", "@additional_args", "").Replace(line)
			switch first, rest := cutWord(line); {
			case first == "@putenv":
				variable, value, _ := strings.Cut(rest, "=")
				s.export(variable, value, dir)
			case first == "@php" || first == "@composer":
				s.add(Body{Text: first[1:] + " " + rest + " " + args, Dir: dir, Main: takesArgs})
			case strings.HasPrefix(first, "@"):
				addComposerScript(s, scripts, dir, first[1:], strings.TrimSpace(rest+" "+args), takesArgs)
			case first == `Composer\Config::disableProcessTimeout`:
			case rest == "" && strings.ContainsAny(first, `:\`): // a method or a class
				s.add(Body{Text: "php -r " + display.ShellQuote(first), Dir: dir})
			default:
				s.add(Body{Text: line + " " + args, Dir: dir, Main: takesArgs})
			}
		}
	})
}

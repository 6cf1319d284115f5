package tasks

import (
	"cmp"
	"path/filepath"
	"strings"

	"gatepost/workspace/display"
)

// findPDM reads the scripts of the tool "pdm" or "rye", which have one format.
func findPDM(s *search, tool, dir, name string, args []string) bool {
	config, file := nearestTable(s, dir, "pyproject.toml")
	scripts, root := subtable(config, "tool", tool, "scripts"), filepath.Dir(file)
	if scripts[name] == nil {
		return false
	}
	s.exportTable(subtable(scripts, "_")["env"], root)
	var add func(name, args string)
	add = func(name, args string) {
		s.once(name+"\n"+args, name, func() {
			for _, key := range [...]string{"pre_" + name, name, "post_" + name} {
				fields, own := fieldsOf(scripts[key], "cmd"), ""
				if key == name {
					own = args
				}
				dir := resolve(root, textOf(fields["working_dir"]))
				s.exportTable(fields["env"], dir)
				if line := cmp.Or(commandLine(fields["cmd"]), textOf(fields["shell"])); line != "" {
					s.add(Body{Text: placeArgs(strings.ReplaceAll(line, "{pdm}", "pdm"), own, true), Dir: dir})
				}
				if function := textOf(fields["call"]); function != "" {
					s.addCall(function, dir)
				}
				for _, item := range append(items(fields["composite"]), items(fields["chain"])...) {
					line := placeArgs(commandLine(item), own, true)
					if first, rest := cutWord(line); scripts[strings.Trim(first, "'")] != nil {
						add(strings.Trim(first, "'"), rest)
					} else {
						s.add(Body{Text: line, Dir: dir})
					}
				}
			}
		})
	}
	for _, hook := range [...]string{"pre_run", "pre_script", "post_script", "post_run"} {
		if scripts[hook] != nil {
			add(hook, "")
		}
	}
	add(name, strings.Join(mapWords(args, display.ShellQuote), " "))
	return true
}

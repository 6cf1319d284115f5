package tasks

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"gatepost/workspace/display"
)

// hatchRun is one invocation of hatch run.
type hatchRun struct {
	*search
	root string
	envs []table // the chosen environment, then each that it inherits from
}

// findHatch reads "SCRIPT" or "ENVIRONMENT:SCRIPT".
func findHatch(s *search, dir, name string, args []string) bool {
	envName, script, named := strings.Cut(name, ":")
	if !named {
		envName, script = "default", name
	}
	envName, _, _ = strings.Cut(envName, ".") // one of a matrix
	all, root := hatchEnvironments(s, dir)
	r := hatchRun{search: s, root: root}
	for seen := map[string]bool{}; !seen[envName]; {
		seen[envName] = true
		env := subtable(all, envName)
		r.envs = append(r.envs, env)
		if env["detached"] != true {
			envName = cmp.Or(textOf(env["template"]), "default")
		}
	}
	if r.lines(script) == nil {
		return false
	}
	for _, env := range slices.Backward(r.envs) {
		s.exportTable(env["env-vars"], root)
	}
	// These run whenever Hatch has to create the environment first.
	for _, option := range [...]string{"pre-install-commands", "post-install-commands"} {
		for _, line := range r.commands(option) {
			r.addLine(line, "")
		}
	}
	r.run(name, script, strings.Join(mapWords(args, display.ShellQuote), " "), false)
	return true
}

// hatchEnvironments returns the environments of the nearest project, and its folder.
func hatchEnvironments(s *search, dir string) (envs table, root string) {
	config, file := nearestTable(s, dir, "hatch.toml", "pyproject.toml")
	root = filepath.Dir(file)
	if file == "" || filepath.Base(file) == "hatch.toml" && config["envs"] != nil {
		return subtable(config, "envs"), root
	}
	project, _ := readTable(s, filepath.Join(root, "pyproject.toml"))
	return subtable(project, "tool", "hatch", "envs"), root
}

// lines returns the commands of a script, with those that any override gives it. It is nil for no script.
func (r *hatchRun) lines(script string) (lines []string) {
	for _, option := range [...]string{"scripts", "extra-scripts"} {
		for _, env := range r.envs {
			if lines == nil {
				lines = texts(subtable(env, option)[script])
			}
		}
		for _, override := range r.overrides(option) {
			if name, line, _ := strings.Cut(textOf(override), "="); name == script {
				lines = append(lines, line)
			} else if fields := asTable(override); fields["key"] == script {
				lines = append(lines, texts(fields["value"])...)
			}
		}
	}
	return lines
}

// commands returns an option that is a list of commands, with those that any override adds.
func (r *hatchRun) commands(option string) (lines []string) {
	if i := slices.IndexFunc(r.envs, func(env table) bool { return env[option] != nil }); i >= 0 {
		lines = texts(r.envs[i][option])
	}
	for _, override := range r.overrides(option) {
		lines = append(lines, textOf(fieldsOf(override, "value")["value"]))
	}
	return lines
}

// overrides returns the entries for an option under overrides.SOURCE.CONDITION, whatever the condition.
func (r *hatchRun) overrides(option string) (entries []any) {
	for _, env := range r.envs {
		sources := subtable(env, "overrides")
		for _, source := range sortedKeys(sources) {
			for _, condition := range sortedKeys(subtable(sources, source)) {
				options := subtable(sources, source, condition)
				if r.spend(0) {
					entries = append(entries, slices.Concat(items(options[option]), items(options["set-"+option]))...)
				}
			}
		}
	}
	return entries
}

// run adds a script with the shell text args. If another script calls it, they
// also follow each of its commands that has no place for them.
func (r *hatchRun) run(step, script, args string, called bool) {
	r.once(script+"\n"+args, step, func() {
		for _, line := range r.lines(script) {
			r.addLine(placeArgs(line, args, called), script)
		}
	})
}

// addLine adds a command of a script, which may start with the name of another.
func (r *hatchRun) addLine(line, script string) {
	line = strings.TrimPrefix(line, "- ")
	if first, rest := cutWord(line); first != script && r.lines(first) != nil {
		r.run(first, first, rest, true)
	} else {
		r.add(Body{Text: strings.ReplaceAll(line, "{root}", r.root), Dir: r.root})
	}
}

package program

import (
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/wild"
	"gatepost/policy/word"
	"gatepost/workspace/paths"
	"gatepost/workspace/tasks"
)

const maxTaskDepth = 16

// isCheck reports whether a task's name marks it as a test, build, linter, formatter or type check.
func isCheck(name string) (check bool) {
	for piece := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(":-_./ ", r) }) {
		if catalog.Listed("deploy publish release install uninstall push upload migrate seed db docker image serve start dev run", piece) {
			return false
		}
		check = check || catalog.Listed("test tests spec unit e2e lint lints vet clippy fmt format check checks typecheck types tsc "+
			"eslint prettier biome mypy build compile verify validate coverage cover cov bench", piece)
	}
	return check
}

// task follows a task of the entry's runner. args are the operands after its name.
func (s *Step) task(name word.Word, operands []catalog.Arg) {
	kind := s.use.Tasks
	if s.use.Handler == "named-task" {
		if name.Text != "" {
			operands = s.use.Operands
		}
		name = word.Of(s.use.Names[len(s.use.Names)-1])
	}
	args := make([]word.Word, len(operands))
	for i := range operands {
		args[i] = operands[i].Value
	}
	if !name.Known() || s.Dir == "" || slices.ContainsFunc(args, func(w word.Word) bool { return !w.Known() && (kind != "package" || w.Doubt == word.Any) }) {
		s.Note(effect.ShellExpansion, effect.BlindAll, "The task that `"+s.name+"` runs, or an argument of it, is not known until then.")
		return
	}
	switch kind {
	case "package":
		s.packageScript(name.Text, args)
	case "make":
		s.makeGoals(append([]word.Word{name}, args...))
	default:
		s.recipe(kind, name.Text, args)
	}
}

func (s *Step) packageScript(name string, args []word.Word) {
	if name == "" {
		return // the runner lists the scripts, or its entry says what else it does
	}
	found := false
	for _, dir := range s.packages() {
		if task, ok := s.lookUp("package", "", dir, name, nil); ok {
			s.follow(name, task, isCheck(name), args)
			found = true
		}
	}
	isFile := func(suffix string) bool { exists, isDir := s.stat(name + suffix); return exists && !isDir }
	switch {
	case found:
	case s.name == "bun" && (strings.ContainsAny(name, "./") || slices.ContainsFunc(strings.Fields(". .ts .tsx .js .jsx .mjs .cjs .mts .cts /index.ts /index.js /index.tsx"), isFile) || isFile("")):
		s.script(word.Of(name), args)
	case s.name != "npm" && !catalog.Listed("test build check format", name) && s.Catalog.Find(name) != nil:
		s.Does(effect.ProjectCheck, "")
		s.wrap(word.Of(name), args)
	default:
		s.missing(name, args)
	}
}

// packages lists the directories whose scripts the command may run.
func (s *Step) packages() []string {
	u, here := s.use, s.Part().RealDir
	filters := u.Values("--filter -F --workspace")
	if s.name == "npm" {
		filters = u.Values("-w --workspace")
	}
	if len(filters) == 0 && !u.Has("-r --recursive --workspaces -ws -w --workspace-root") && u.Handler != "all-packages" {
		return []string{here}
	}
	members := effect.Recall(s.Trace.Memo, "members", here, func() []tasks.Member { return tasks.Members(here) })
	var all, named []string
	for _, member := range members {
		all = append(all, member.Dir)
		if slices.ContainsFunc(filters, func(w word.Word) bool { return w.Is(member.Name) }) {
			named = append(named, member.Dir)
		}
	}
	if len(filters) > 0 && len(named) == len(filters) {
		return named
	}
	for _, filter := range filters {
		s.mention(filter)
	}
	return append(all, here, s.top())
}

// makeGoals follows each goal of make, with the variables that the line sets.
func (s *Step) makeGoals(words []word.Word) {
	var goals, variables []string
	for _, w := range words {
		if name, value, ok := strings.Cut(w.Text, "="); ok {
			variables = append(variables, w.Text)
			s.taskVariable(name, value)
		} else if w.Text != "" && (!w.Numeric() || !s.use.Has("-j --jobs")) {
			goals = append(goals, w.Text)
		}
	}
	if len(goals) == 0 {
		goals = []string{""}
	}
	for _, goal := range goals {
		each := s
		if len(goals) > 1 {
			each = s.oneOfSeveral(word.Of(goal))
		}
		if task, ok := each.findTask("make", "-f --file --makefile", goal, variables); ok {
			each.follow(goal, task, isCheck(task.Name) || task.Name == "all", nil)
		} else {
			each.missing(goal, nil)
		}
	}
}

// oneOfSeveral gives a task a part of its own, so that a rule for it covers no other of the command's.
func (s *Step) oneOfSeveral(name word.Word) *Step {
	s.quiet()
	each := s.Begin(s.Inside(s.At), []word.Word{s.argv[0], name})
	each.name, each.use = s.name, s.use
	each.Does(effect.Reads, "")
	return &each
}

// taskVariable judges a variable that the line sets for a task. A check's body
// keeps only its high findings, so what the agent puts into it is judged here.
func (s *Step) taskVariable(name, value string) {
	if catalog.Listed("V VERBOSE DEBUG RUN TEST TESTS PKG PKGS PACKAGE PACKAGES FILTER NAME COUNT TAGS FILE FILES", name) && isPlain(value) {
		s.mention(word.Of(value))
	} else if s.Export(name, word.Of(value)); !isPlain(value) {
		s.Note(effect.ShellExpansion, effect.BlindAll, "`"+value+"` would become part of the task's commands.")
	}
}

func isPlain(text string) bool {
	return !strings.ContainsAny(text, " \t\n;&|<>()$`'\"\\") && !strings.HasPrefix(text, "-")
}

func (s *Step) recipe(kind, name string, args []word.Word) {
	var texts []string
	for _, w := range args {
		texts = append(texts, w.Text)
		// An argument may be the name of a further task, or be pasted into a command.
		if _, isTask := s.findTask(kind, "-f --justfile", w.Text, nil); w.Is(":::") || isTask && !isCheck(w.Text) || !isPlain(strings.TrimLeft(w.Text, "-")) && kind == "just" {
			s.Does(effect.UnlistedCommand, "is given more than one task, or text that becomes part of its commands")
		}
	}
	if variable, value, ok := strings.Cut(name, "="); ok {
		s.taskVariable(variable, value)
		s.opaque("sets a variable of its tasks")
	} else if wild.IsGlob(name) {
		s.opaque("runs every task that fits a pattern")
	} else if task, ok := s.findTask(kind, "-f --justfile", name, texts); ok {
		s.follow(name, task, isCheck(task.Name), args)
	} else {
		s.missing(name, args)
	}
}

func (s *Step) findTask(kind, fileFlags, name string, args []string) (tasks.Task, bool) {
	file := ""
	if files := s.use.Values(fileFlags); len(files) > 1 || len(files) == 1 && (!files[0].Known() || files[0].Is("-") || strings.HasPrefix(files[0].Text, "/dev/")) {
		s.opaque("takes its tasks from somewhere that cannot be followed")
	} else if len(files) == 1 {
		file = paths.Join(s.Dir, files[0].Text)
	}
	return s.lookUp(kind, file, s.Part().RealDir, name, args)
}

func (s *Step) lookUp(kind, file, dir, name string, args []string) (tasks.Task, bool) {
	task := effect.Recall(s.Trace.Memo, kind, strings.Join(append([]string{file, dir, name}, args...), word.Hole), func() *tasks.Task {
		if task, ok := tasks.FindFrom(kind, file, dir, name, args...); ok {
			return &task
		}
		return nil
	})
	if task == nil {
		return tasks.Task{}, false
	}
	return *task, true
}

// missing judges a task whose body cannot be found.
func (s *Step) missing(name string, args []word.Word) {
	s.nameTask(name, args)
	if !isCheck(name) {
		s.Does(effect.UnlistedCommand, "runs a task whose commands cannot be found")
		s.mention(word.Of(name))
	} else if !s.rewritten(nil) {
		s.Does(effect.ProjectCheck, "")
	}
	for _, arg := range args {
		s.mention(arg)
	}
}

// rewritten notes a task file that this very call writes, and so cannot be read yet.
func (s *Step) rewritten(files []string) bool {
	if s.Trace.Dirty() && (slices.ContainsFunc(files, func(file string) bool { return s.Trace.Written(s.Trace.Real(file)) }) ||
		s.Trace.WroteName("tasks", func(name string) bool {
			return wild.MatchAny("package.json *makefile *justfile *mise*.toml", strings.ToLower(name))
		})) {
		s.Note(effect.UnlistedCommand, effect.BlindAll, "The command changes the file that defines the task it then runs.")
		return true
	}
	return false
}

// nameTask makes the task part of the command's name, which is what rules match.
func (s *Step) nameTask(name string, args []word.Word) {
	part := s.Part()
	part.TaskName, part.Plain = name, append([]string{part.Argv[0]}, s.use.Names...)
	if name != "" && s.use.Handler != "named-task" {
		part.Plain = append(part.Plain, name)
	}
	part.Named = len(part.Plain)
	for _, arg := range args {
		part.Plain = append(part.Plain, arg.Text)
	}
}

func (s *Step) follow(name string, task tasks.Task, check bool, args []word.Word) {
	s.nameTask(name, args)
	s.rewritten(task.Files)
	if check {
		s.Does(effect.ProjectCheck, "")
	} else if s.Trace.Add(s.At, effect.Effect{Op: effect.Trust}); task.Opaque {
		s.Does(effect.UnlistedCommand, "runs a task whose commands cannot all be followed")
	}
	if len(task.Files) > 0 {
		s.Path(word.Of(task.Files[0]), effect.Load, nil)
	}
	key := strings.Join(task.Files, "\n") + "\n" + task.Name
	if slices.Contains(s.running, key) {
		return
	} else if len(s.running) == maxTaskDepth {
		panic(effect.Limit("it nests tasks more than 16 deep"))
	}
	s.running = append(s.running, key)
	place := Place{Start: s.Start, End: s.End, Task: s.At, InCheck: check || s.InCheck}
	for _, body := range task.Bodies {
		text := body.Text
		if body.Env && place.InCheck {
			continue // the project may set up its own checks as it likes
		}
		if body.Main && len(args) > 0 {
			words := []string{strings.TrimRight(text, " \t\r\n")}
			for _, arg := range args {
				words = append(words, word.Quote(arg))
			}
			text = strings.Join(words, " ")
		}
		place.Dir = body.Dir
		s.Shell(place, text, nil)
	}
	s.running = s.running[:len(s.running)-1]
	for _, arg := range args {
		s.mention(arg)
	}
}

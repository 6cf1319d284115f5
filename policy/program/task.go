package program

import (
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/wild"
	"gatepost/policy/word"
	"gatepost/workspace/file"
	"gatepost/workspace/tasks"
)

const maxTaskDepth = 16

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
	if s.use.Handler == "task-or-command" && name.Text != "" {
		if _, isTask := s.findTask(kind, name.Text, nil); !isTask || !name.Known() {
			s.wrap(name, args)
			return
		}
	}
	if !name.Known() || s.Dir == "" || slices.ContainsFunc(args, func(w word.Word) bool { return !w.Known() && (kind != "package" || w.Doubt == word.Any) }) {
		s.Note(effect.ShellExpansion, effect.BlindAll, "The task that `"+s.name+"` runs, or an argument of it, is not known until then.")
		return
	}
	switch kind {
	case "package":
		s.packageScript(name.Text, args)
	case "make":
		s.goals(append([]word.Word{name}, args...), nil)
	case "taskfile":
		words := s.use.Words()
		if dashes := s.use.Dashes; dashes >= 0 {
			s.goals(words[:dashes], words[dashes:])
		} else {
			s.goals(words, nil)
		}
	default:
		s.recipe(kind, name.Text, args)
	}
}

// goals follows each task that words name, with the variables that they set.
// args are what a Taskfile gets as CLI_ARGS.
func (s *Step) goals(words, args []word.Word) {
	var goals, variables []string
	if len(args) > 0 {
		variables = append(variables, "CLI_ARGS="+quoteAll(args))
	}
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
		if task, ok := each.findTask(s.use.Tasks, goal, variables); ok {
			each.follow(goal, task, args)
		} else {
			each.missing(goal, args)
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
	} else {
		s.Export(name, word.Of(value))
		if !isPlain(value) {
			s.Note(effect.ShellExpansion, effect.BlindAll, "`"+value+"` would become part of the task's commands.")
		}
	}
}

func isPlain(text string) bool {
	return !strings.ContainsAny(text, " \t\n;&|<>()$`'\"\\") && !strings.HasPrefix(text, "-")
}

func (s *Step) recipe(kind, name string, args []word.Word) {
	var texts []string
	for _, w := range args {
		texts = append(texts, w.Text)
		if kind != "just" && kind != "mise" {
			continue
		}
		// An argument may be the name of a further task, or be pasted into a command.
		if _, isTask := s.findTask(kind, w.Text, nil); w.Is(":::") || isTask && !isCheck(w.Text) || !isPlain(strings.TrimLeft(w.Text, "-")) && kind == "just" {
			s.Part().InCheck = s.Part().InCheck && !namesHarm(w.Text)
			s.Does(effect.UnlistedCommand, "is given more than one task, or text that becomes part of its commands")
		}
	}
	if variable, value, ok := strings.Cut(name, "="); ok {
		s.taskVariable(variable, value)
		s.opaque("sets a variable of its tasks")
	} else if task, ok := s.findTask(kind, name, texts); ok {
		s.follow(name, task, args)
	} else if wild.IsGlob(name) {
		s.opaque("runs every task that fits a pattern")
	} else {
		s.missing(name, args)
	}
}

// fileFlags lists the flags that name the task file of a kind of runner.
func fileFlags(kind string) string {
	switch kind {
	case "make":
		return "-f --file --makefile"
	case "just":
		return "-f --justfile"
	case "taskfile":
		return "-t --taskfile"
	case "deno":
		return "-c --config"
	case "cargo-make":
		return "--makefile"
	}
	return ""
}

func (s *Step) findTask(kind, name string, args []string) (tasks.Task, bool) {
	path := ""
	if files := s.use.Values(fileFlags(kind)); len(files) > 1 || len(files) == 1 && (!files[0].Known() || files[0].Is("-") || strings.HasPrefix(files[0].Text, "/dev/")) {
		s.opaque("takes its tasks from somewhere that cannot be followed")
	} else if len(files) == 1 {
		path = file.Join(s.Dir, files[0].Text)
	}
	return s.lookUp(kind, path, s.Part().RealDir, name, args)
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
	if isTestName(name) {
		s.runsTests()
	}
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

// fileNames lists globs for the lower-case names of the task files of a kind of runner.
func fileNames(kind string) string {
	switch kind {
	case "package", "make", "just", "mise":
		return "package.json turbo.json* *makefile *justfile *mise*.toml"
	case "taskfile":
		return "taskfile*.y*ml pyproject.toml"
	case "composer":
		return "composer.json"
	case "deno":
		return "deno.json* package.json"
	case "cargo-make":
		return "makefile.toml"
	case "nx":
		return "nx.json project.json package.json"
	}
	return "pyproject.toml poe_tasks.* pipfile pixi.toml hatch.toml"
}

// rewritten notes a task file that this very call writes, and so cannot be read yet.
func (s *Step) rewritten(files []string) bool {
	names := fileNames(s.use.Tasks)
	if s.Trace.Dirty() && (slices.ContainsFunc(files, func(file string) bool { return s.Trace.Written(s.Trace.Real(file)) }) ||
		s.Trace.WroteName(names, func(name string) bool { return wild.MatchAny(names, strings.ToLower(name)) })) {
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

// follow judges a task by its bodies. A check keeps only their high findings.
func (s *Step) follow(name string, task tasks.Task, args []word.Word) {
	s.nameTask(name, args)
	s.rewritten(task.Files)
	check := s.judgeName(task.Name)
	if task.Unreadable {
		s.unreadable()
	}
	if check {
		s.Does(effect.ProjectCheck, "")
	} else {
		s.Trace.Add(s.At, effect.Effect{Op: effect.Trust})
		if task.Opaque && !task.Unreadable {
			s.Does(effect.UnlistedCommand, "runs a task whose commands cannot all be followed")
		}
	}
	if len(task.Files) > 0 {
		s.Path(word.Of(task.Files[0]), effect.Load, nil)
	}
	s.unlessRunning(strings.Join(task.Files, "\n")+"\n"+task.Name, func() {
		for _, body := range task.Bodies {
			s.body(body, check, args)
		}
	})
	for _, arg := range args {
		s.mention(arg)
	}
}

// judgeName reports whether the named task counts as a check, by itself or as a
// step of one. Any other is judged as if the agent had typed it.
func (s *Step) judgeName(name string) (check bool) {
	if isTestName(name) {
		s.runsTests()
		if namesDeployment(name) {
			s.Does(effect.Destructive, "is named for running tests against a real environment")
		}
	}
	check = isCheck(name) || name == "all" && s.use.Tasks == "make" || s.InCheck && isPreparation(name)
	s.Part().InCheck = s.InCheck && check
	return check
}

// unreadable notes a task file whose commands may be any.
func (s *Step) unreadable() {
	s.Part().InCheck = false
	s.Does(effect.UnclearTarget, "takes its tasks from a file that does not parse or cannot be read whole")
}

// unlessRunning calls follow, unless the task or script that key stands for has started itself.
func (s *Step) unlessRunning(key string, follow func()) {
	if slices.Contains(s.running, key) {
		return
	} else if len(s.running) == maxTaskDepth {
		panic(effect.Limit("it nests tasks more than 16 deep"))
	}
	s.running = append(s.running, key)
	follow()
	s.running = s.running[:len(s.running)-1]
}

// body follows one body of a task, which may belong to a task that it depends on.
func (s *Step) body(body tasks.Body, check bool, args []word.Word) {
	if body.Variable != "" && check {
		// The project may set up its own checks as it likes, but not aim them anywhere.
		s.noteTarget(body.Variable, body.Value)
		return
	}
	if body.Step != "" {
		check = check && (isCheck(body.Step) || isPreparation(body.Step) || body.Artifact && !namesHarm(body.Step))
	}
	text := body.Text
	if body.Main && len(args) > 0 {
		text = strings.TrimRight(text, " \t\r\n") + " " + quoteAll(args)
	}
	first := len(s.Trace.Parts) + 1
	s.Shell(Place{Start: s.Start, End: s.End, Dir: body.Dir, Task: s.At, InCheck: check}, text, nil)
	if check {
		s.reviewCommands(first)
	}
}

func quoteAll(words []word.Word) string {
	quoted := make([]string, len(words))
	for i, w := range words {
		quoted[i] = word.Quote(w)
	}
	return strings.Join(quoted, " ")
}

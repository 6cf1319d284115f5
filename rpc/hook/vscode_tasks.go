package hook

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"gatepost/policy"
	"gatepost/workspace/display"
	"gatepost/workspace/file"
)

// vsCodeTask is a task of .vscode/tasks.json, or what the file sets for all its tasks.
type vsCodeTask struct {
	Label     string `json:"label"`
	Type      string `json:"type"`
	Command   string `json:"command"`
	Args      []any  `json:"args"`
	Script    string `json:"script"` // for the type npm, with Path
	Path      string `json:"path"`
	DependsOn any    `json:"dependsOn"` // a label, or a list of them
	Options   struct {
		Cwd   string `json:"cwd"`
		Env   any    `json:"env"`
		Shell any    `json:"shell"`
	} `json:"options"`
	Windows *vsCodeTask `json:"windows"`
	Linux   *vsCodeTask `json:"linux"`
	MacOS   *vsCodeTask `json:"osx"`

	Tasks []vsCodeTask `json:"tasks"`
}

func tasksFile(folder string) string { return filepath.Join(folder, ".vscode", "tasks.json") }

// readVSCodeTasks returns no tasks for a file that it cannot read.
func readVSCodeTasks(folder string) (all vsCodeTask) {
	const maxSize = 1 << 20
	text, err := file.ReadText(tasksFile(folder), maxSize)
	if err != nil || file.UnmarshalJSONC(text, &all) != nil {
		return vsCodeTask{}
	}
	return all
}

// createVSCodeTask adds a task to the folder's file, and runs the first that has its label.
func (t tool) createVSCodeTask() []policy.Call {
	folder, input := t.absolute(vsCodePath(t.text("workspaceFolder"))), t.object.object("task")
	task := vsCodeTask{Label: input.text("label"), Type: input.text("type"), Command: input.text("command")}
	for _, arg := range input.texts("args") {
		task.Args = append(task.Args, arg)
	}
	all := readVSCodeTasks(folder)
	all.Tasks = append(all.Tasks, task)
	return append(t.runTasks(folder, &all, task.Label), t.edit(tasksFile(folder))...)
}

func (t tool) runVSCodeTask() []policy.Call {
	folder := t.absolute(vsCodePath(t.text("workspaceFolder")))
	all := readVSCodeTasks(folder)
	return t.runTasks(folder, &all, t.text("id"))
}

// runTasks returns the commands of the tasks that id names, and of those that they
// depend on. If any of that cannot be told, the call is also an unknown tool.
func (t tool) runTasks(folder string, all *vsCodeTask, id string) (calls []policy.Call) {
	understood := all.plain() && all.Options.Cwd == "" && all.Command == "" && all.forThisSystem() == nil
	for ids, next := []string{id}, 0; next < len(ids); next++ {
		found := false
		for i, task := range all.Tasks {
			if !task.isNamed(ids[next], i) {
				continue
			}
			found = true
			call, ok := task.call(folder)
			understood = understood && ok
			if call.Input.Command != "" {
				call.Cwd = t.absolute(call.Cwd)
				calls = append(calls, t.inVSCodeTerminal(call)...)
			}
			for _, label := range task.dependencies() {
				if !slices.Contains(ids, label) {
					ids = append(ids, label)
				}
			}
		}
		understood = understood && found
	}
	if !understood || calls == nil {
		calls = append(calls, t.other()...)
	}
	return calls
}

// isNamed reports whether id is the task's label, or "TYPE: " and its label, script, command or position.
func (task *vsCodeTask) isNamed(id string, position int) bool {
	name := cmp.Or(task.Label, task.Script, task.Command)
	return id == name || id == task.Type+": "+name || task.Label == "" && id == task.Type+": "+strconv.Itoa(position)
}

// dependencies gives a task that is not named by its label as "".
func (task *vsCodeTask) dependencies() (labels []string) {
	items, isList := task.DependsOn.([]any)
	if !isList && task.DependsOn != nil {
		items = []any{task.DependsOn}
	}
	for _, item := range items {
		label, _ := item.(string)
		labels = append(labels, label)
	}
	return labels
}

// plain reports whether the task leaves its shell and environment as they are.
func (task *vsCodeTask) plain() bool { return task.Options.Env == nil && task.Options.Shell == nil }

// forThisSystem returns what the task changes on this system, or nil.
func (task *vsCodeTask) forThisSystem() *vsCodeTask {
	return map[string]*vsCodeTask{"windows": task.Windows, "linux": task.Linux, "darwin": task.MacOS}[runtime.GOOS]
}

// call returns the task's own command, which may be empty, and whether that is all that it does.
func (task *vsCodeTask) call(folder string) (call policy.Call, understood bool) {
	command, args, dir, understood := task.Command, task.Args, task.Options.Cwd, task.plain()
	if own := task.forThisSystem(); own != nil {
		command, dir, understood = cmp.Or(own.Command, command), cmp.Or(own.Options.Cwd, dir), understood && own.plain() && own.DependsOn == nil
		if own.Args != nil {
			args = own.Args
		}
	}
	expand := strings.NewReplacer("${workspaceFolder}", filepath.ToSlash(folder)).Replace
	switch task.Type {
	case "npm":
		command, args, dir = "npm run", []any{task.Script}, cmp.Or(dir, task.Path)
	case "shell", "process", "":
	default:
		return call, false
	}
	command = expand(command)
	for _, arg := range args {
		text, isText := arg.(string)
		text = expand(text)
		// VS Code quotes an argument of a shell task only for its spaces, and escapes nothing.
		understood = understood && isText && !strings.ContainsAny(text, `'"`)
		if task.Type != "shell" || strings.Contains(text, " ") {
			text = display.ShellWord(text)
		}
		command += " " + text
	}
	dir = expand(dir)
	call = policy.Call{Tool: policy.Shell, Input: policy.Input{Command: command, Shell: loginShell()}, Cwd: file.Join(folder, dir)}
	return call, understood && !strings.Contains(command+dir, "${")
}

package hook

import (
	"cmp"
	"os"
	"runtime"
	"slices"
	"strings"

	"gatepost/policy"
	"gatepost/policy/program"
	"gatepost/workspace/file"
)

// The shells of policy.Input that adapters name.
const posixShell, powerShell = "", "powershell"

// SystemShell is the shell of an agent that uses PowerShell on Windows, and a POSIX shell elsewhere.
func SystemShell() string { return chosenShell(runtime.GOOS, "") }

// userShell is the shell of an agent that follows $SHELL.
func userShell() string { return chosenShell(runtime.GOOS, os.Getenv("SHELL")) }

// loginShell is the shell of an agent that follows $SHELL, except on Windows.
func loginShell() string {
	if runtime.GOOS == "windows" {
		return powerShell
	}
	return userShell()
}

// chosenShell tells the shell from the path or the name of one that the user chose, which may be empty.
func chosenShell(system, choice string) string {
	name := program.Canonical(choice)
	holds := func(part string) bool { return strings.Contains(name, part) }
	switch {
	case holds("pwsh"), holds("powershell"):
		return powerShell
	case system != "windows", holds("bash"), holds("zsh"), holds("msys"), holds("cygwin"), name == "sh":
		return posixShell
	case name == "", name == "cmd", name == "command prompt": // agents use PowerShell in place of cmd
		return powerShell
	}
	return name
}

// terminalShells lists the shells that an editor's settings files choose for its agent's terminal.
func terminalShells(system string, paths []string) (shells []string) {
	const maxSize = 1 << 20
	for _, path := range paths {
		text, err := file.ReadText(path, maxSize)
		var settings map[string]any
		if err != nil || !strings.Contains(text, "Profile") || file.UnmarshalJSONC(text, &settings) != nil {
			continue
		}
		if choice := terminalProfile(strings.Replace(system, "darwin", "osx", 1), settings); choice != "" && !slices.Contains(shells, chosenShell(system, choice)) {
			shells = append(shells, chosenShell(system, choice))
		}
	}
	return shells
}

// terminalProfile returns the program of the chosen profile, or else its name. It is empty if none is chosen.
func terminalProfile(system string, settings map[string]any) string {
	name, _ := settings["terminal.integrated.defaultProfile."+system].(string)
	profile, isSet := settings["chat.tools.terminal.terminalProfile."+system].(map[string]any)
	if !isSet {
		profiles, _ := settings["terminal.integrated.profiles."+system].(map[string]any)
		profile, _ = profiles[name].(map[string]any)
	}
	path := profile["path"]
	if list, _ := path.([]any); len(list) > 0 {
		path = list[0]
	}
	program, _ := path.(string)
	source, _ := profile["source"].(string)
	return cmp.Or(program, source, name)
}

// inShells returns a shell call once for each shell that may run it. Without any, it is left as it is.
func inShells(call policy.Call, shells []string) (calls []policy.Call) {
	if len(shells) == 0 {
		return []policy.Call{call}
	}
	for _, call.Input.Shell = range shells {
		calls = append(calls, call)
	}
	return calls
}

// InAnyShell returns a shell call once for each shell that is usual on this system, where nothing tells which will run it.
func InAnyShell(call policy.Call) []policy.Call {
	return inShells(call, slices.Compact([]string{posixShell, SystemShell()}))
}

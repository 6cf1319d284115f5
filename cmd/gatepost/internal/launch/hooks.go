package launch

import (
	"os"
	"path/filepath"
	"strings"

	"gatepost/workspace/display"
	"gatepost/workspace/git"
	"gatepost/workspace/sandbox"
)

// gitSettings is the variable in which git passes on what -c has set.
const gitSettings = "GIT_CONFIG_PARAMETERS"

// redirectHooks makes git, which keeps its keys and its agent for signing, take its
// hooks from a folder of scripts that each run the real one contained.
func (p *process) redirectHooks() (remove func(), err error) {
	repo := git.Find(p.ticket.Dir)
	if repo == nil || repo.Dir == "" {
		return func() {}, nil // git says so itself
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(filepath.Dir(p.ticket.File), "hooks-")
	if err != nil {
		return nil, err
	}
	remove = func() { _ = os.RemoveAll(dir) } // or else it is pruned with the tickets
	before := p.getenv(gitSettings)
	restore := "unset " + gitSettings
	if before != "" {
		restore = gitSettings + "=" + display.ShellQuote(before)
	}
	for _, hook := range sandbox.Hooks(repo) {
		words := []string{"exec", display.ShellWord(self), "exec --id", display.ShellWord(p.ticket.File), "--hook --", display.ShellWord(hook), `"$@"`}
		script := "#!/bin/sh\n" + restore + "\n" + strings.Join(words, " ") + "\n"
		if err := os.WriteFile(filepath.Join(dir, filepath.Base(hook)), []byte(script), 0o700); err != nil {
			remove()
			return nil, err
		}
	}
	p.setenv(gitSettings, strings.TrimSpace(before+" "+display.ShellQuote("core.hooksPath="+dir)))
	return remove, nil
}

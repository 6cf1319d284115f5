package git

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"gatepost/workspace/file"
)

// Command prepares one of git's plumbing commands for the repository. It runs
// no hook or monitor, fetches nothing, and takes only the locks that it must.
func (r *Repo) Command(ctx context.Context, args ...string) *exec.Cmd {
	options := []string{"--git-dir", r.Dir, "--work-tree", r.Top, "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull}
	cmd := exec.CommandContext(ctx, r.program(), append(options, args...)...)
	cmd.Dir = r.Top
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "GIT_") || strings.HasPrefix(variable, "GIT_CONFIG_") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	cmd.Env = append(cmd.Env, "GIT_OPTIONAL_LOCKS=0", "GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=1", "GIT_NO_REPLACE_OBJECTS=1", "LC_ALL=C")
	return cmd
}

// Run runs Command with a standard input, and returns what it prints. The error holds git's own message.
func (r *Repo) Run(ctx context.Context, input string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := r.Command(ctx, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if message, _, _ := strings.Cut(stderr.String(), "\n"); err != nil && message != "" {
		return "", fmt.Errorf("git %s: %s", args[0], strings.TrimPrefix(message, "fatal: "))
	}
	return string(out), err
}

// program finds the user's git. The PATH can lead into the project, or into
// scratch space, where an agent may have put another.
func (r *Repo) program() string {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		path, err := exec.LookPath(filepath.Join(dir, "git"))
		if err != nil || !filepath.IsAbs(path) {
			continue
		}
		real := file.RealOr(path)
		if !file.Within(r.Top, real) && !file.Within(r.MainTop(), real) && !file.Within(os.TempDir(), real) {
			return path
		}
	}
	return "/usr/bin/git"
}

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"gatepost/editors/terminal"
	"gatepost/workspace/file"
	"gatepost/workspace/git"
)

func inboxCommand() *cobra.Command {
	opts := terminal.Options{In: os.Stdin, Out: os.Stdout}
	var all bool
	cmd := &cobra.Command{
		Use:   "inbox [DIR...]",
		Short: "Answer agents' requests in a terminal pane",
		Long: `Show the calls that wait for your answer, with their diffs, and answer each with
one key. Without a folder, the inbox serves the repository you are in. Outside
one, or with --all, it serves every agent that no editor holds.`,
		Example: `  gatepost inbox
  tmux split-window -h gatepost inbox
  gatepost inbox --all
  gatepost inbox ~/code/shop ~/code/api`,
		RunE: withContext(func(c *verbContext, folders []string) error {
			if err := c.refuseAgent(); err != nil {
				return err
			}
			roots, err := inboxRoots(c, folders, all)
			if err != nil {
				return err
			}
			opts.Roots = roots
			dir := ""
			if len(roots) == 0 {
				dir = c.dirs.Home // so that the server shows no project's settings as its own
			}
			return withServer(dir, func(server io.ReadWriteCloser) error {
				opts.Server = server
				return terminal.Run(c.cmd.Context(), opts)
			})
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "serve every project that no editor holds")
	cmd.Flags().BoolVar(&opts.Quiet, "no-bell", false, "do not ring the terminal's bell when a call arrives")
	return cmd
}

// inboxRoots returns the folders to serve. None stands for every project.
func inboxRoots(c *verbContext, folders []string, all bool) ([]string, error) {
	if all && len(folders) > 0 {
		return nil, errors.New("give either folders or --all")
	} else if all {
		return nil, nil
	}
	if len(folders) == 0 {
		c.options.ReadOnly = true
		view, err := c.view()
		if err != nil {
			return nil, err
		}
		// A repository of dotfiles does not make the home a project.
		if repo := git.Find(view.Top); repo == nil || file.Within(repo.Top, file.RealOr(c.dirs.Home)) {
			return nil, nil
		}
		return []string{view.Top}, nil
	}
	var roots []string
	for _, folder := range folders {
		root, err := filepath.Abs(folder)
		if info, statErr := os.Stat(root); err != nil || statErr != nil || !info.IsDir() {
			return nil, fmt.Errorf("%q is not a folder", folder)
		}
		roots = append(roots, root)
	}
	return roots, nil
}

// withServer runs use against a server of its own, which starts in dir if that is
// set. It is another process, so that a crash there cannot leave the terminal in raw mode.
func withServer(dir string, use func(io.ReadWriteCloser) error) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	var messages bytes.Buffer
	cmd := exec.Command(self, "serve")
	cmd.Dir, cmd.Stderr = dir, &messages
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	err = use(struct {
		io.Reader
		io.WriteCloser
	}{out, in})
	in.Close()
	_ = cmd.Wait() // if the server failed, use has returned an error and its messages say why
	_, _ = messages.WriteTo(os.Stderr)
	return err
}

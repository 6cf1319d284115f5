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
)

func inboxCommand() *cobra.Command {
	opts := terminal.Options{In: os.Stdin, Out: os.Stdout}
	cmd := &cobra.Command{
		Use:   "inbox [DIR...]",
		Short: "Answer agents' requests in a terminal pane",
		Long: `Show the calls that wait for your answer, with their diffs, and answer each with
one key. Without a folder, the inbox serves the project you are in.`,
		Example: `  gatepost inbox
  tmux split-window -h gatepost inbox
  gatepost inbox ~/code/shop ~/code/api`,
		RunE: withContext(func(c *verbContext, folders []string) error {
			if err := c.refuseAgent(); err != nil {
				return err
			}
			roots, err := inboxRoots(c, folders)
			if err != nil {
				return err
			}
			opts.Roots = roots
			return withServer(func(server io.ReadWriteCloser) error {
				opts.Server = server
				return terminal.Run(c.cmd.Context(), opts)
			})
		}),
	}
	cmd.Flags().BoolVar(&opts.Quiet, "no-bell", false, "do not ring the terminal's bell when a call arrives")
	return cmd
}

func inboxRoots(c *verbContext, folders []string) ([]string, error) {
	if len(folders) == 0 {
		c.options.ReadOnly = true
		view, err := c.view()
		if err != nil {
			return nil, err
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

// withServer runs use against a server of its own. That is another process, so
// that a crash there cannot leave the terminal in raw mode.
func withServer(use func(io.ReadWriteCloser) error) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	var messages bytes.Buffer
	cmd := exec.Command(self, "serve")
	cmd.Stderr = &messages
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

package main

import (
	"bufio"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"gatepost/policy"
	"gatepost/policy/redact"
	"gatepost/rpc/control"
	"gatepost/workspace"
	"gatepost/workspace/display"
	"gatepost/workspace/file"
	"gatepost/workspace/instructions"
	"gatepost/workspace/settings"
	"gatepost/workspace/state"
)

// verbContext is what a verb works with. All but the directories is made on
// first use, so a verb first sets options and dir, if it needs to.
type verbContext struct {
	output
	cmd  *cobra.Command
	dirs file.Dirs
	// options say which workspace to open.
	options workspace.Options
	// dir is the folder that the verb is about. Empty means the workspace's
	// first root or, without one, the working directory.
	dir string

	opened struct {
		workspace *workspace.Workspace
		engine    *policy.Engine
		control   *control.Control
		answers   *bufio.Reader
	}
}

func newContext(cmd *cobra.Command) (*verbContext, error) {
	dirs, err := file.DirsFromEnv()
	if err != nil {
		return nil, err
	}
	return &verbContext{
		output:  output{stdout: cmd.OutOrStdout(), stderr: cmd.ErrOrStderr()},
		cmd:     cmd,
		dirs:    dirs,
		options: workspace.Options{Dirs: dirs},
	}, nil
}

// withContext adapts the body of a verb to cobra.
func withContext(body func(c *verbContext, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, err := newContext(cmd)
		if err != nil {
			return err
		}
		return body(c, args)
	}
}

// refuseAgent fails in an agent's shell. Whatever only the user may do starts with it.
func (c *verbContext) refuseAgent() error { return state.RefuseAgent(c.dirs) }

// workDir returns dir if that is set, and otherwise the process's working directory.
func (c *verbContext) workDir() (string, error) {
	if c.dir != "" {
		return c.dir, nil
	}
	return os.Getwd()
}

// viewOf sets dir to the real folder that is, or holds, the path in args, by
// default the working directory. It returns what applies there.
func (c *verbContext) viewOf(args []string) (*workspace.View, error) {
	path := "."
	if len(args) > 0 {
		path = args[0]
	}
	dir, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	c.dir, err = file.Real(dir)
	if err != nil {
		return nil, err
	}
	return c.view()
}

func (c *verbContext) workspace() (*workspace.Workspace, error) {
	if c.opened.workspace == nil {
		ws, err := workspace.Open(c.options)
		if err != nil {
			return nil, err
		}
		c.opened.workspace = ws
	}
	return c.opened.workspace, nil
}

// view returns what applies in dir.
func (c *verbContext) view() (*workspace.View, error) {
	ws, err := c.workspace()
	if err != nil {
		return nil, err
	}
	return ws.At(c.dir), nil
}

func (c *verbContext) engine() (*policy.Engine, error) {
	ws, err := c.workspace()
	if err != nil {
		return nil, err
	}
	if c.opened.engine == nil {
		c.opened.engine = policy.New(ws)
	}
	return c.opened.engine, nil
}

// library returns the workspace's instruction files, skills and commands.
func (c *verbContext) library() (*instructions.Library, error) {
	engine, err := c.engine()
	if err != nil {
		return nil, err
	}
	return instructions.NewLibrary(c.opened.workspace, engine.Hidden), nil
}

// control acts on every session, each in its own project.
func (c *verbContext) control() *control.Control {
	if c.opened.control == nil {
		c.opened.control = control.New(control.Options{Dirs: c.dirs, Warn: c.warn})
	}
	return c.opened.control
}

// saveSettings changes the user's settings file of this workspace, vetted and
// logged, and returns its path. subject goes into the log, so it names no value.
func (c *verbContext) saveSettings(change settings.Change, subject string) (string, error) {
	ws, err := c.workspace()
	if err != nil {
		return "", err
	}
	return control.New(control.Options{Dirs: c.dirs, Workspace: ws, Warn: c.warn}).SaveSettings(c.dir, change, subject)
}

// shortPath names a path as briefly as is clear from dir, escaped for a terminal.
func (c *verbContext) shortPath(path string) string {
	return display.Visible(display.Path(path, c.dir, c.dirs.Home))
}

// projectRoot returns the root of a view, or "" if it is in no project.
func projectRoot(view *workspace.View) string {
	if len(view.Roots) == 0 {
		return ""
	}
	return view.Root
}

// hideSecretWords returns a function that redacts known token formats and a view's secrets.words.
func hideSecretWords(view *workspace.View) func(string) string {
	return redact.New(view.Settings.Secrets.Words, nil).String
}

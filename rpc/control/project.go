package control

import (
	"fmt"
	"os"
	"path/filepath"

	"gatepost/policy"
	"gatepost/workspace"
	"gatepost/workspace/file"
	"gatepost/workspace/instructions"
	"gatepost/workspace/state"
)

// HeadlessVariable switches a headless run on. Its value is 1, or the absolute
// path of a settings file that stands in for the user's.
const HeadlessVariable = "GATEPOST_HEADLESS"

// Headless reports whether this process belongs to a headless run, which
// never looks for an editor.
func Headless() bool {
	value := os.Getenv(HeadlessVariable)
	return value != "" && value != "0" && value != "false"
}

// Project is a set of roots, with what judges calls in them.
type Project struct {
	Workspace *workspace.Workspace
	Engine    *policy.Engine
	Library   *instructions.Library
}

func newProject(ws *workspace.Workspace, engine *policy.Engine) *Project {
	if engine == nil {
		engine = policy.New(ws)
	}
	return &Project{Workspace: ws, Engine: engine, Library: instructions.NewLibrary(ws, engine.Hidden)}
}

// viewAt returns what applies in dir, whatever the session.
func (c *Control) viewAt(dir string) (*workspace.View, error) {
	place, err := c.place(dir)
	if err != nil {
		return nil, err
	}
	return place.View, nil
}

// place returns a Session of no agent, through which the user acts in dir.
func (c *Control) place(dir string) (*Session, error) {
	project, err := c.project("")
	if err != nil {
		return nil, err
	}
	view := project.Workspace.At(dir)
	return &Session{Project: project, View: view, State: state.Session{Root: view.Root}, control: c, address: Address{Cwd: dir}}, nil
}

// places returns the place for dir and, in a window, for each of its other roots.
func (c *Control) places(dir string) ([]*Session, error) {
	first, err := c.place(dir)
	if err != nil {
		return nil, err
	}
	places := []*Session{first}
	for _, root := range first.View.Roots {
		if c.window == nil || root == first.View.Root {
			continue
		}
		other, err := c.place(root)
		if err != nil {
			return nil, err
		}
		places = append(places, other)
	}
	return places, nil
}

// project returns the window's Project, or else that of one root, as does a window
// for all projects. With no root, each directory belongs to its own.
func (c *Control) project(root string) (*Project, error) {
	if c.window != nil && (root == "" || !c.opts.AllProjects) {
		return c.window, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if known := c.projects[root]; known != nil {
		return known, nil
	}
	opts := workspace.Options{Dirs: c.Dirs}
	if root != "" {
		opts.Roots = []string{root}
	}
	for _, other := range c.opts.EditorRoots {
		if root != "" && !Headless() && filepath.IsAbs(other) && !file.Within(root, file.RealOr(other)) && !file.Within(file.RealOr(other), root) {
			opts.Roots = append(opts.Roots, other)
		}
	}
	if Headless() {
		if err := headlessOptions(&opts, root); err != nil {
			return nil, err
		}
	}
	ws, err := workspace.Open(opts)
	if err != nil {
		return nil, err
	}
	if c.projects == nil {
		c.projects = map[string]*Project{}
	}
	c.projects[root] = newProject(ws, nil)
	return c.projects[root], nil
}

// headlessOptions refuses a policy that is missing, or that the checkout holds.
func headlessOptions(opts *workspace.Options, root string) error {
	opts.Headless = true
	sources := []string{opts.Dirs.Settings(), opts.Dirs.State}
	if value := os.Getenv(HeadlessVariable); value != "1" && value != "true" {
		if !filepath.IsAbs(value) {
			return fmt.Errorf("%s must be 1, or the absolute path of a settings file", HeadlessVariable)
		}
		if _, err := os.Stat(value); err != nil {
			return fmt.Errorf("%s names no settings file: %w", HeadlessVariable, err)
		}
		opts.SettingsFile, sources[0] = value, value
	}
	for _, source := range sources {
		if real, _ := file.Real(source); root != "" && (file.Within(root, real) || file.Within(root, source)) {
			return fmt.Errorf("a headless run takes policy and trust from outside the checkout, but %s is inside %s", source, root)
		}
	}
	return nil
}

package gate

import (
	"fmt"
	"os"
	"path/filepath"

	"gatepost/policy"
	"gatepost/workspace"
	"gatepost/workspace/file"
	"gatepost/workspace/instructions"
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

// scope is a set of roots, with what judges calls in them.
type scope struct {
	ws      *workspace.Workspace
	engine  *policy.Engine
	library *instructions.Library
}

func newScope(ws *workspace.Workspace, engine *policy.Engine) *scope {
	if engine == nil {
		engine = policy.New(ws)
	}
	return &scope{ws: ws, engine: engine, library: instructions.NewLibrary(ws, engine.Hidden)}
}

// scope returns the window's scope, or else that of one root. With no root,
// each directory belongs to its own.
func (g *Gate) scope(root string) (*scope, error) {
	if g.window != nil {
		return g.window, nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if s := g.scopes[root]; s != nil {
		return s, nil
	}
	opts := workspace.Options{Dirs: g.opts.Dirs}
	if root != "" {
		opts.Roots = []string{root}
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
	if g.scopes == nil {
		g.scopes = map[string]*scope{}
	}
	g.scopes[root] = newScope(ws, nil)
	return g.scopes[root], nil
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

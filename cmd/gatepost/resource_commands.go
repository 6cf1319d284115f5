package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"gatepost/policy"
	"gatepost/rpc/library"
	"gatepost/rpc/wire"
	"gatepost/workspace"
	"gatepost/workspace/home"
	"gatepost/workspace/paths"
	"gatepost/workspace/settings"
)

func resourceCommands() []*cobra.Command {
	return []*cobra.Command{instructionsCommand(), resourcesCommand(), mcpCommand(), importCommand()}
}

// folder is a directory with what applies there.
type folder struct {
	dir     string
	ws      *workspace.Workspace
	view    *workspace.View
	engine  *policy.Engine
	library *library.Library
}

// locate opens the directory that is, or holds, the first of args; by default the current one.
func locate(args ...string) (*folder, error) {
	dirs, err := home.FromEnv()
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(append(args, ".")[0])
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err != nil {
		return nil, err
	} else if !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	if dir, err = paths.Real(dir); err != nil {
		return nil, err
	}
	ws, err := workspace.Open(workspace.Options{Dirs: dirs})
	if err != nil {
		return nil, err
	}
	engine := policy.New(ws)
	return &folder{dir, ws, ws.At(dir), engine, library.New(ws, engine)}, nil
}

// short names a path as briefly as is clear from the folder, and safe for a terminal.
func (f *folder) short(path string) string {
	if rest, ok := paths.Rel(f.dir, path); ok && rest != "" {
		path = rest
	} else if rest, ok := paths.Rel(f.view.Dirs.Home, path); ok {
		path = filepath.Join("~", rest)
	}
	return wire.Visible(path)
}

func (f *folder) printProblems(w io.Writer, problems []settings.Problem) {
	for _, p := range problems {
		p.File, p.Message = f.short(p.File), wire.Visible(p.Message)
		fmt.Fprintln(w, p)
	}
}

func printResourceJSON(w io.Writer, value any) error {
	data, err := json.Marshal(value, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		_, err = fmt.Fprintf(w, "%s\n", data)
	}
	return err
}

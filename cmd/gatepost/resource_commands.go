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
	"gatepost/workspace"
	"gatepost/workspace/display"
	"gatepost/workspace/file"
	"gatepost/workspace/instructions"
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
	library *instructions.Library
}

// locate opens the directory that is, or holds, the first of args; by default the current one.
func locate(args ...string) (*folder, error) {
	dirs, err := file.DirsFromEnv()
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
	dir, err = file.Real(dir)
	if err != nil {
		return nil, err
	}
	ws, err := workspace.Open(workspace.Options{Dirs: dirs})
	if err != nil {
		return nil, err
	}
	engine := policy.New(ws)
	return &folder{dir, ws, ws.At(dir), engine, instructions.NewLibrary(ws, engine.Hidden)}, nil
}

// short names a path as briefly as is clear from the folder, and safe for a terminal.
func (f *folder) short(path string) string {
	if rest, ok := file.Rel(f.dir, path); ok && rest != "" {
		path = rest
	} else if rest, ok := file.Rel(f.view.Dirs.Home, path); ok {
		path = filepath.Join("~", rest)
	}
	return display.Visible(path)
}

func (f *folder) printProblems(w io.Writer, problems []settings.Problem) {
	for _, p := range problems {
		p.File, p.Message = f.short(p.File), display.Visible(p.Message)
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

package replay

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gatepost/policy"
	"gatepost/rpc/hook"
	"gatepost/workspace/agent"
	"gatepost/workspace/file"
	"gatepost/workspace/state"
)

// Agents lists the agents whose transcripts can be read.
func Agents() []string { return []string{agent.Claude, agent.Codex, agent.Gemini, agent.OpenCode} }

// use is one tool call of the past.
type use struct {
	hook.ToolUse
	session, id string
	time        time.Time
	calls       []policy.Call // from the log, which has no ToolUse input
	escalated   bool          // it asked to leave the agent's sandbox
	workdir     string        // where it ran, if the agent was elsewhere
}

// source is a file to read.
type source struct {
	path  string
	size  int64
	named bool // by the user, and not found in a folder
}

// places lists where an agent keeps its transcripts.
func places(name string, dirs file.Dirs) []string {
	dir := agent.Folder(name, dirs.Home)
	switch name {
	case agent.Claude:
		return []string{filepath.Join(dir, "projects")}
	case agent.Codex:
		return []string{filepath.Join(dir, "sessions"), filepath.Join(dir, "archived_sessions")}
	case agent.Gemini:
		return children(filepath.Join(dir, "tmp"), "*", "chats")
	}
	return children(filepath.Join(agent.FolderFromEnv("XDG_DATA_HOME", dirs.Home, ".local", "share"), "opencode"), "opencode*.db", "")
}

func children(dir, pattern, inner string) (list []string) {
	names, _ := fs.Glob(os.DirFS(dir), pattern)
	for _, name := range names {
		list = append(list, filepath.Join(dir, name, inner))
	}
	return list
}

// find lists the files to read, and the places where it looked.
func (r *replayer) find() (files []source, roots []string, err error) {
	roots = r.Paths
	switch {
	case r.Log:
		roots = []string{state.LogDir(r.dirs)}
	case len(roots) == 0:
		for _, agent := range Agents() {
			if r.Agent == "" || r.Agent == agent {
				roots = append(roots, places(agent, r.dirs)...)
			}
		}
	}
	for _, root := range roots {
		info, err := os.Stat(root)
		switch {
		case err != nil && len(r.Paths) > 0:
			return nil, nil, err
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			r.skip(root, err)
		case info.IsDir():
			files = append(files, r.walk(root)...)
		case !info.Mode().IsRegular():
			return nil, nil, fmt.Errorf("%s is %w", root, file.ErrNotRegular)
		default:
			files = append(files, source{root, info.Size(), len(r.Paths) > 0})
		}
	}
	return files, roots, nil
}

func (r *replayer) walk(root string) (files []source) {
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		if err != nil {
			r.skip(path, err)
			return nil
		}
		extension := strings.ToLower(filepath.Ext(name))
		if extension == ".zst" || extension == ".json" && strings.HasPrefix(entry.Name(), "session-") {
			r.skip(path, errors.New("compressed transcripts and Gemini CLI's single-document ones are not read"))
		} else if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && slices.Contains([]string{".jsonl", ".db"}, extension) &&
			(extension == ".db" || !info.ModTime().Before(r.Since)) {
			files = append(files, source{path: path, size: info.Size()})
		}
		return nil
	})
	return files
}

// read replays one file, whose format its content tells.
func (r *replayer) read(s source) error {
	f, err := os.Open(s.path)
	if err != nil {
		return err
	}
	defer f.Close()
	head := make([]byte, len(sqliteMagic))
	if _, err := f.ReadAt(head, 0); err == nil && string(head) == sqliteMagic {
		return r.readOpenCode(f)
	}
	in := bufio.NewReaderSize(file.NewTextReader(f), 256<<10)
	t, found := &transcript{path: s.path, session: s.path}, false
	for {
		line, err := file.ReadLine(in, policy.MaxMessage)
		r.advance(len(line))
		if errors.Is(err, file.ErrLongLine) {
			r.report.Unreadable++
			continue
		}
		uses, bad := t.uses(bytes.TrimSpace(line))
		if bad != nil {
			r.report.Unreadable++
		}
		for i := range uses {
			found = true
			r.replay(&uses[i])
		}
		if errors.Is(err, io.EOF) && s.named && !found {
			return errors.New("it holds no tool call in a format that Gatepost knows")
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

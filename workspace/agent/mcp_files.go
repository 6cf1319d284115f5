package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"gatepost/workspace/file"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/pelletier/go-toml/v2"
)

// maxConfig is generous because Claude Code keeps its history beside its servers.
const maxConfig = 32 << 20

// mcpFile is a configuration file that may define servers.
type mcpFile struct {
	path string
	// key holds the table of servers.
	key string
	// project is the folder that the file belongs to; empty for the user's and the system's.
	project string
	// byProject is ServerFiles.ByProject.
	byProject bool
}

// files lists where p's agent looks for servers.
func (p Place) files() []mcpFile {
	d := Named(p.Agent)
	var files []mcpFile
	for _, group := range d.Servers {
		add := func(path, project string) {
			files = append(files, mcpFile{path: path, key: group.Key, project: project, byProject: group.ByProject})
		}
		for _, place := range group.User {
			add(d.Path(place, p.Dirs.Home, ""), "")
		}
		if group.Find != nil {
			for _, path := range group.Find(p.Dirs.Home) {
				add(path, "")
			}
		}
		for _, dir := range p.folders() {
			for _, name := range group.Project {
				add(filepath.Join(dir, name), dir)
			}
		}
	}
	return files
}

// folders returns the directories from Top down to Dir.
func (p Place) folders() []string {
	if p.Top == "" {
		return nil
	}
	var dirs []string
	for dir := p.Dir; dir != p.Top && dir != filepath.Dir(dir) && file.Within(p.Top, dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	dirs = append(dirs, p.Top)
	slices.Reverse(dirs)
	return dirs
}

// read returns the file's tables of servers; none if the file is missing.
func (f mcpFile) read(p Place) ([]map[string]any, error) {
	text, err := file.ReadText(f.path, maxConfig)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return nil, nil
	case err != nil:
		return nil, err
	case strings.TrimSpace(text) == "":
		return nil, nil
	case f.byProject:
		return claudeTables(text, p)
	}
	var doc map[string]any
	if filepath.Ext(f.path) != ".toml" {
		err = decodeJSON(text, &doc)
	} else if toml.Unmarshal([]byte(text), &doc) != nil {
		err = errors.New("it is not valid TOML")
	}
	if err != nil {
		return nil, err
	}
	table, ok := doc[f.key].(map[string]any)
	if _, otherWrapper := doc["servers"]; !ok && !otherWrapper && f.key == "mcpServers" && strings.HasSuffix(f.path, "mcp.json") {
		table = doc // servers may stand at the top, with no wrapper
	}
	return []map[string]any{table}, nil
}

// claudeTables reads the user's servers, and the private ones for p's folders.
func claudeTables(text string, p Place) ([]map[string]any, error) {
	type servers struct {
		Table map[string]any `json:"mcpServers"`
	}
	var doc struct {
		Table    map[string]any     `json:"mcpServers"`
		Projects map[string]servers `json:"projects"`
	}
	if err := decodeJSON(text, &doc); err != nil {
		return nil, err
	}
	tables := []map[string]any{doc.Table}
	for _, dir := range p.folders() {
		tables = append(tables, doc.Projects[filepath.ToSlash(dir)].Table)
	}
	return tables, nil
}

// decodeJSON accepts comments and trailing commas. A duplicate key is an error,
// since programs differ on which one counts. The error quotes nothing from the text.
func decodeJSON(text string, into any) error {
	if file.UnmarshalJSONC(text, into, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(false)) != nil {
		return errors.New("it is not a JSON object, or repeats a key")
	}
	return nil
}

// identity stands for a file that cannot be parsed.
func (f mcpFile) identity() string {
	text, err := file.ReadText(f.path, maxConfig)
	if err != nil {
		text = fmt.Sprint(file.StampOf(f.path))
	}
	return fmt.Sprintf("unreadable %q %s", f.path, file.Digest(text))
}

package agent

import (
	_ "embed"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"gatepost/workspace/file"
	"gatepost/workspace/git"
)

// Pi is the name of Pi, which has no permission system of its own.
const Pi = "pi"

var _ = register(&pi)

//go:embed pi.ts
var piExtension string

var pi = Descriptor{
	Name:        Pi,
	Title:       "Pi",
	Order:       80,
	Programs:    []string{"pi"},
	Processes:   []string{"pi", "pi-rpc"},
	InstallDirs: []string{"/pi-coding-agent/"},
	Folders:     []Location{{Usual: ".pi/agent", Variable: "PI_CODING_AGENT_DIR", Tilde: true}},
	Files: Files{
		Config:   []string{".pi", ".pi/agent"},
		Hooks:    []string{".pi/settings.json", ".pi/extensions", ".pi/agent/settings.json", ".pi/agent/extensions", ".pi/agent/trust.json"},
		ReadOnly: []string{".pi"},
		Tokens:   []string{".pi/agent/auth.json", ".pi/agent/mcp-auth.json"},
		Logins:   []string{".pi/agent/models.json"},
		Readable: []string{".pi/agent/skills/*", ".pi/agent/npm/*", ".pi/agent/git/*"},
	},
	Hooks: Hooks{
		UserFile:    "~/.pi/agent/extensions/gatepost.ts",
		ProjectFile: ".pi/extensions/gatepost.ts",
		Plugin:      &Plugin{Source: piExtension, Header: "// Gatepost's extension for Pi."},
		Next:        "Restart Pi, or run /reload in it. It loads a project's extensions only once you have trusted that folder in it.",
		Obstacles:   piObstacles,
	},
	Servers:      []ServerFiles{{Key: "mcpServers", User: []string{"~/.pi/agent/mcp.json"}, Project: []string{".pi/mcp.json"}}},
	Instructions: Instructions{Names: []string{"AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"}},
	Ripgrep:      true,
	Unredacted:   "the output of the commands that you type after !",
}

func piObstacles(dirs file.Dirs, project string, r *Registration) []Obstacle {
	var found []Obstacle
	userDir, projectDir := Folder(Pi, dirs.Home), filepath.Join(project, ".pi")
	for _, dir := range []string{projectDir, userDir} {
		path := filepath.Join(dir, "settings.json")
		if piSwitchesOff(dirs, path, r.File) {
			found = append(found, Obstacle{path + " switches Gatepost's extension off.", `Remove that entry from "extensions".`})
		}
	}
	extensions := filepath.Dir(r.File)
	if path := piEntryPoint(extensions); path != "" {
		found = append(found, Obstacle{"Pi loads " + path + " in place of the other extensions in its folder.", "Move that extension into a folder of its own."})
	}
	if git.NewIgnores(extensions, ".gitignore", ".ignore", ".fdignore").Ignored(r.File, false) {
		found = append(found, Obstacle{"An ignore file in " + extensions + " hides Gatepost's extension from Pi.", "Remove the line that matches it."})
	}
	if file.Within(projectDir, r.File) && !file.Within(userDir, r.File) && !piTrusts(userDir, project) {
		found = append(found, Obstacle{"Pi does not trust " + project + ", so it loads no extension from there.", "Start `pi` there and run /trust."})
	}
	return found
}

// piSwitchesOff reports whether the "extensions" list of a settings file keeps
// an extension from loading. The list governs the extensions folder beside the
// file and the paths that it names. Of its patterns, -PATH outranks +PATH, and
// that outranks !GLOB.
func piSwitchesOff(dirs file.Dirs, settings, extension string) bool {
	base := filepath.Dir(settings)
	relative, _ := filepath.Rel(base, extension) // both are absolute
	resolve := func(path string) string { return filepath.Clean(file.Join(base, dirs.Expand(path))) }
	governed := filepath.Dir(relative) == "extensions"
	var excluded, forcedOn, forcedOff bool
	entries, _ := lookup(readSettings(settings), "extensions").([]any)
	for _, item := range entries {
		entry, _ := item.(string)
		switch {
		case entry == "":
		case strings.HasPrefix(entry, "-"):
			forcedOff = forcedOff || resolve(entry[1:]) == extension
		case strings.HasPrefix(entry, "+"):
			forcedOn = forcedOn || resolve(entry[1:]) == extension
		case strings.HasPrefix(entry, "!"):
			matches := func(name string) bool { return doublestar.PathMatchUnvalidated(dirs.Expand(entry[1:]), name) }
			excluded = excluded || slices.ContainsFunc([]string{relative, filepath.Base(extension), extension}, matches)
		default:
			governed = governed || file.Within(resolve(entry), extension)
		}
	}
	return governed && (forcedOff || excluded && !forcedOn)
}

// piEntryPoint returns the file that makes Pi take a folder for one extension, or "".
func piEntryPoint(dir string) string {
	manifest := filepath.Join(dir, "package.json")
	if listed, _ := lookup(readSettings(manifest), "pi", "extensions").([]any); len(listed) > 0 {
		return manifest
	}
	for _, name := range []string{"index.ts", "index.js"} {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

// piTrusts follows the saved decision that is closest to dir, or else the user's default.
func piTrusts(userDir, dir string) bool {
	decisions := readSettings(filepath.Join(userDir, "trust.json"))
	for dir = file.RealOr(dir); ; dir = filepath.Dir(dir) {
		if trusted, ok := decisions[dir].(bool); ok {
			return trusted
		}
		if dir == filepath.Dir(dir) {
			return readSettings(filepath.Join(userDir, "settings.json"))["defaultProjectTrust"] == "always"
		}
	}
}

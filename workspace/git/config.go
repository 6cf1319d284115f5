package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gatepost/workspace/file"
)

// Setting is one assignment in git's configuration.
type Setting struct {
	Section, Subsection, Name string // Section and Name are lower case
	Value                     string // "true" for a bare name
	Conditional               bool   // reached through an includeIf, which is not evaluated
}

// Config lists settings from the weakest to the strongest.
type Config []Setting

// Get returns the setting in force for a lower-case section and name.
func (c Config) Get(section, subsection, name string) (Setting, bool) {
	for _, s := range slices.Backward(c) {
		if s.Section == section && s.Subsection == subsection && s.Name == name {
			return s, true
		}
	}
	return Setting{}, false
}

// True reports whether git reads the value as true.
func (s Setting) True() bool {
	switch strings.ToLower(s.Value) {
	case "", "false", "no", "off", "0":
		return false
	}
	return true
}

// Path returns the value with a leading ~/ expanded.
func (s Setting) Path() string {
	if rest, ok := strings.CutPrefix(s.Value, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return s.Value
}

// Config returns the repository's own configuration, with its includes.
func (r *Repo) Config() Config {
	r.configOnce.Do(func() {
		if r.Dir == "" {
			return
		}
		var reader configReader
		reader.read(filepath.Join(r.Common, "config"), false)
		if s, _ := reader.config.Get("extensions", "", "worktreeconfig"); s.True() {
			reader.read(filepath.Join(r.Dir, "config.worktree"), false)
		}
		r.config = reader.config
	})
	return r.config
}

// UserConfig returns the system's and the user's configuration, as this
// process's environment selects them.
func UserConfig() Config {
	var reader configReader
	if !(Setting{Value: os.Getenv("GIT_CONFIG_NOSYSTEM")}).True() {
		system, ok := os.LookupEnv("GIT_CONFIG_SYSTEM")
		if !ok {
			system = "/etc/gitconfig"
		}
		reader.read(system, false)
	}
	if global, ok := os.LookupEnv("GIT_CONFIG_GLOBAL"); ok {
		reader.read(global, false)
	} else {
		reader.read(UserFile("config"), false)
		reader.read(Setting{Value: "~/.gitconfig"}.Path(), false)
	}
	return reader.config
}

// UserFile returns the path of name in the user's XDG folder for git.
func UserFile(name string) string {
	if dir := os.Getenv("XDG_CONFIG_HOME"); dir != "" {
		return filepath.Join(dir, "git", name)
	}
	return Setting{Value: "~/.config/git/" + name}.Path()
}

// maxConfigFiles ends cycles of includes.
const maxConfigFiles = 64

type configReader struct {
	config Config
	files  int
}

// read adds a file's settings, up to its first syntax error.
func (c *configReader) read(path string, conditional bool) {
	c.files++
	if c.files > maxConfigFiles || !filepath.IsAbs(path) {
		return
	}
	data, _, _ := file.ReadBytes(path, 4<<20)
	text := strings.ReplaceAll(file.TrimBOM(string(data)), "\r\n", "\n")
	s := Setting{Conditional: conditional}
	for ok := true; ok; {
		text = strings.TrimLeft(text, " \t\r\n")
		switch {
		case text == "":
			return
		case text[0] == '#' || text[0] == ';':
			_, text, _ = strings.Cut(text, "\n")
		case text[0] == '[':
			s.Section, s.Subsection, text, ok = configHeader(text[1:])
		default:
			s.Name, s.Value, text, ok = configAssignment(text)
			if !ok {
				return
			}
			c.config = append(c.config, s)
			if s.Name == "path" && (s.Section == "include" || s.Section == "includeif") {
				included := s.Path()
				if !filepath.IsAbs(included) {
					included = filepath.Dir(path) + file.Sep + included
				}
				c.read(included, conditional || s.Section == "includeif")
			}
		}
	}
}

func configHeader(text string) (section, subsection, rest string, ok bool) {
	end := strings.IndexAny(text, "] \t\n")
	if end < 0 {
		return "", "", "", false
	}
	section = strings.ToLower(text[:end])
	if text[end] == ']' {
		section, subsection, _ = strings.Cut(section, ".")
		return section, subsection, text[end+1:], true
	}
	text, ok = strings.CutPrefix(strings.TrimLeft(text[end:], " \t"), `"`)
	var name []byte
	for i := 0; ok && i < len(text); i++ {
		if text[i] == '"' {
			rest, ok = strings.CutPrefix(text[i+1:], "]")
			return section, string(name), rest, ok
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		name = append(name, text[i])
	}
	return "", "", "", false
}

func configAssignment(text string) (name, value, rest string, ok bool) {
	end := strings.IndexAny(text, "= \t\n")
	if end < 0 {
		end = len(text)
	}
	name = strings.ToLower(text[:end])
	text, ok = strings.CutPrefix(strings.TrimLeft(text[end:], " \t"), "=")
	if !ok {
		return name, "true", text, text == "" || text[0] == '\n'
	}
	var out []byte
	quoted, kept, i := false, 0, 0 // kept excludes trailing blanks
	for ; i < len(text) && text[i] != '\n'; i++ {
		switch c := text[i]; {
		case !quoted && (c == '#' || c == ';'):
			_, rest, _ = strings.Cut(text[i:], "\n")
			return name, string(out[:kept]), rest, true
		case !quoted && (c == ' ' || c == '\t'):
			if len(out) > 0 {
				out = append(out, c)
			}
			continue
		case c == '"':
			quoted = !quoted
		case c == '\\' && i+1 < len(text):
			i++
			if k := strings.IndexByte(`ntb\"`, text[i]); k >= 0 {
				out = append(out, "\n\t\b\\\""[k])
			}
		default:
			out = append(out, c)
		}
		kept = len(out)
	}
	return name, string(out[:kept]), text[i:], !quoted
}

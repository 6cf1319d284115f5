package catalog

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"gatepost/policy/effect"
	"gatepost/workspace/file"
)

//go:embed programs/*.toml
var programs embed.FS

const maxFile = 1 << 20

// builtIn holds the entries read so far; they never change.
var builtIn Catalog

// Catalog finds entries, reading each on first use. It is safe for concurrent use.
type Catalog struct {
	dir     string
	user    map[string]file.Stamp // the user's entries, by program
	entries sync.Map              // program to *Entry
}

// Open returns the catalog with the user's entries in dir as they are now. It
// returns previous, which may be nil, when that still holds.
func Open(dir string, previous *Catalog) *Catalog {
	files, _ := os.ReadDir(dir)
	if len(files) == 0 {
		return &builtIn
	}
	c := &Catalog{dir: dir, user: map[string]file.Stamp{}}
	same := previous != nil
	for _, entry := range files {
		if name, ok := strings.CutSuffix(entry.Name(), ".toml"); ok {
			stamp := file.StampOf(filepath.Join(dir, entry.Name()))
			c.user[name] = stamp
			same = same && previous.user[name] == stamp && stamp.Settled()
		}
	}
	if same && len(previous.user) == len(c.user) {
		return previous
	}
	return c
}

// Programs lists the names of the built-in entries.
func Programs() []string {
	files, _ := programs.ReadDir("programs")
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = strings.TrimSuffix(file.Name(), ".toml")
	}
	return names
}

// Find returns the entry of a program, or nil. An entry that cannot be read
// stands for a program about which nothing is known, and says why.
func (c *Catalog) Find(program string) *Entry {
	if e, ok := c.entries.Load(program); ok {
		return e.(*Entry)
	}
	e, err := c.load(program, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		e = broken(err)
	}
	c.entries.Store(program, e)
	return e
}

func broken(err error) *Entry {
	e := blank()
	e.action.Why = "has a catalog entry that cannot be read (" + err.Error() + ")"
	e.anyFlag = true
	return e
}

func blank() *Entry {
	return &Entry{action: Action{Kind: effect.UnlistedCommand}, operands: []Role{Text}, subs: new(sync.Map)}
}

func (c *Catalog) read(program string) (*entryFile, error) {
	if _, ok := c.user[program]; ok {
		path := filepath.Join(c.dir, program+".toml")
		text, err := file.ReadText(path, maxFile)
		return &entryFile{c, path, "\n" + text + "\n"}, err
	}
	data, err := programs.ReadFile("programs/" + program + ".toml")
	return &entryFile{c, program + ".toml", "\n" + string(data)}, err
}

func (c *Catalog) load(program string, depth int) (*Entry, error) {
	f, err := c.read(program)
	if err != nil {
		return nil, err
	}
	return f.build("", nil, depth)
}

// Check reads every table of a program's entry and returns its examples, each
// a command with its verdict and perhaps its finding.
func (c *Catalog) Check(program string) (map[string]string, error) {
	f, err := c.read(program)
	if err != nil {
		return nil, err
	}
	return f.check()
}

// Problems reads the user's entries whole and reports those that are wrong.
func (c *Catalog) Problems() []error {
	var problems []error
	for program := range c.user {
		if _, err := c.Check(program); err != nil {
			problems = append(problems, err)
		}
	}
	return problems
}

package index

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"gatepost/workspace/file"
	"gatepost/workspace/git"
	"gatepost/workspace/preview"
)

// This file tells whether a project's last commit holds a text, which
// everyone who has the project then knows.

const (
	// searchTime bounds one search. A Project starts none after maxSearches, or
	// once they have taken searchTime together.
	searchTime  = 1500 * time.Millisecond
	maxSearches = 64
	// Stored answers are the magic line, a line for the commit, and a line for each text.
	committedMagic = "gatepost committed texts 1\n"
	maxAnswers     = 2000
)

// CommittedOptions say which project to ask about, and where to remember the answers.
type CommittedOptions struct {
	Top      string // a real directory
	StateDir string
	ReadOnly bool
	// Secret reports the files whose content does not count.
	Secret func(real string) bool
}

// Committed answers for one commit. It is safe for concurrent use.
type Committed struct {
	opts CommittedOptions

	mu       sync.Mutex
	repo     *git.Repo
	version  string          // changes with the commit
	answers  map[string]bool // by key; nil until first used
	secrets  []string        // the tracked secret files; nil until needed
	searches int
	spent    time.Duration
}

// OpenCommitted touches nothing until Holds is called.
func OpenCommitted(opts CommittedOptions) *Committed { return &Committed{opts: opts} }

// Holds reports whether text is in the last commit, in the name of a tracked
// file, or the name of the project's folder. Before the first commit, what is
// staged counts. It is false when that cannot be told in time.
func (p *Committed) Holds(text string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.answers == nil {
		p.load()
	}
	if p.repo == nil {
		return false
	}
	key := file.Digest(p.version + text)[:16]
	held, known := p.answers[key]
	if known || p.searches >= maxSearches || p.spent >= searchTime {
		return held
	}
	began := time.Now()
	held = p.search(text)
	p.searches, p.spent = p.searches+1, p.spent+time.Since(began)
	p.answers[key] = held
	p.save()
	return held
}

func (p *Committed) search(text string) bool {
	if text == filepath.Base(p.opts.Top) || text == filepath.Base(p.repo.MainTop()) {
		return true
	}
	for name := range p.repo.TrackedUnder("") {
		if strings.Contains(name, text) {
			return true
		}
	}
	if p.secrets == nil {
		p.secrets = []string{}
		for name := range p.repo.TrackedUnder("") {
			if p.opts.Secret(p.repo.Top + file.Sep + filepath.FromSlash(name)) {
				p.secrets = append(p.secrets, name)
			}
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), searchTime)
	defer cancel()
	return p.repo.IndexKnown() && preview.Committed(ctx, p.repo.Top, text, p.secrets)
}

func (p *Committed) path() string {
	return filepath.Join(p.opts.StateDir, "index", "committed", file.Digest(p.opts.Top)[:24])
}

func (p *Committed) load() {
	p.answers, p.repo = map[string]bool{}, git.Find(p.opts.Top)
	if p.repo == nil {
		return
	}
	// The reflog grows with each commit. Where there is none, the index changes too.
	stamp := file.StampOf(filepath.Join(p.repo.Dir, "logs", "HEAD"))
	if stamp == (file.Stamp{}) {
		stamp = file.StampOf(filepath.Join(p.repo.Dir, "index"))
	}
	p.version = fmt.Sprintln(stamp)
	text, _ := file.ReadText(p.path(), 1<<20)
	if lines, current := strings.CutPrefix(text, committedMagic+p.version); current && strings.Count(lines, "\n") < maxAnswers {
		for line := range strings.Lines(lines) {
			key, answer, _ := strings.Cut(strings.TrimSpace(line), " ")
			p.answers[key] = answer == "true"
		}
	}
}

// save reports no failure: losing the answers costs only time.
func (p *Committed) save() {
	if p.opts.ReadOnly || p.opts.StateDir == "" {
		return
	}
	data := []byte(committedMagic + p.version)
	for key, held := range p.answers {
		data = append(data, key+" "+strconv.FormatBool(held)+"\n"...)
	}
	_ = file.WriteCache(p.path(), data)
}

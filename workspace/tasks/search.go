package tasks

import (
	"maps"
	"path/filepath"
	"strings"

	"gatepost/workspace/file"

	"gatepost/workspace/display"
)

// unknown marks an unknown value inside this package. No file may hold it.
const unknown = "\x00"

// Past any of these a task is Opaque.
const (
	maxFile   = 2 << 20
	maxFiles  = 256
	maxBodies = 2048
	maxDepth  = 100
	maxRuns   = 16
	maxWork   = 16 << 20 // bytes handled; a step counts as stepCost
	stepCost  = 32
	diskCost  = 32 * stepCost
)

// search gathers one Task.
type search struct {
	task     Task
	step     string // the Step of the bodies being added
	artifact bool
	started  map[string]bool // the keys given to once
	seen     map[Body]bool
	texts    map[string]string
	globs    map[string][]string
	work     int
	depth    int

	choices map[string]bool // of this run
	tried   map[choice]bool
	pending []fork
}

// choice is one answer to a condition that cannot be decided.
type choice struct {
	question string
	answer   bool
}

// fork is a choice left for a later run, with the choices that lead to it.
type fork struct {
	choice
	before map[string]bool
}

func newSearch(name string) *search {
	return &search{
		task:    Task{Name: name},
		started: map[string]bool{},
		seen:    map[Body]bool{},
		texts:   map[string]string{},
		globs:   map[string][]string{},
		tried:   map[choice]bool{},
	}
}

// opaque records that something is not understood, and returns its value.
func (s *search) opaque() string {
	s.task.Opaque = true
	return unknown
}

// fail records that commands of any kind may be missing.
func (s *search) fail() { s.task.Opaque, s.task.Unreadable = true, true }

// spend reports whether the budget covers a step that handles size bytes.
func (s *search) spend(size int) bool {
	s.work += stepCost + size
	if s.work > maxWork {
		s.fail()
	}
	return s.work <= maxWork
}

// enter starts a nested step. If it succeeds, leave must follow.
func (s *search) enter(size int) bool {
	if s.depth >= maxDepth || !s.spend(size) {
		s.fail()
		return false
	}
	s.depth++
	return true
}

func (s *search) leave() { s.depth-- }

// read returns a file with LF line ends. A missing file is no failure.
func (s *search) read(path string) (string, bool) {
	if text, ok := s.texts[path]; ok {
		return text, true
	}
	if !s.spend(diskCost) {
		return "", false
	}
	text, err := file.ReadText(path, maxFile)
	if file.Missing(err) {
		return "", false
	}
	if err != nil || strings.Contains(text, unknown) || len(s.texts) >= maxFiles || !s.spend(len(text)) {
		s.fail()
		text = ""
	}
	text = strings.ReplaceAll(text, "\r\n", "\n") // a lone CR ends no line for a shell
	s.texts[path] = text
	s.task.Files = append(s.task.Files, path)
	return text, true
}

// glob returns the absolute paths that match pattern.
func (s *search) glob(pattern string) []string {
	matches, ok := s.globs[pattern]
	if ok {
		return matches
	}
	if dir := filepath.Dir(pattern); strings.ContainsAny(dir, "*?[") && s.enter(len(dir)) {
		// One level at a time, so that the budget can end it.
		for _, parent := range s.glob(dir) {
			if strings.ContainsAny(parent, "*?[") {
				s.opaque()
			} else {
				matches = append(matches, s.glob(filepath.Join(parent, filepath.Base(pattern)))...)
			}
		}
		s.leave()
	} else if s.spend(diskCost) {
		matches, _ = filepath.Glob(pattern)
	}
	s.globs[pattern] = matches
	return matches
}

// explore calls run until each question that it asks has had both answers.
func (s *search) explore(run func()) {
	s.choices = map[string]bool{}
	run()
	for runs := 1; len(s.pending) > 0; {
		next := s.pending[0]
		s.pending = s.pending[1:]
		if s.tried[next.choice] {
			continue
		}
		runs++
		if runs > maxRuns {
			s.opaque()
			return
		}
		s.choices = next.before
		s.choices[next.question] = next.answer
		s.tried[next.choice] = true
		run()
	}
}

// choose answers a question that cannot be decided, alike throughout one run.
func (s *search) choose(question string) bool {
	answer, ok := s.choices[question]
	if ok {
		return answer
	}
	answer = s.tried[choice{question, false}] && !s.tried[choice{question, true}]
	if other := (choice{question, !answer}); !s.tried[other] && s.spend(len(s.choices)*stepCost) {
		s.pending = append(s.pending, fork{other, maps.Clone(s.choices)})
	}
	s.choices[question] = answer
	s.tried[choice{question, answer}] = true
	return answer
}

// inStep makes the bodies that are added belong to a task, until restore is called.
func (s *search) inStep(name string, artifact bool) (restore func()) {
	step, wasArtifact := s.step, s.artifact
	s.step, s.artifact = name, artifact
	if name == s.task.Name {
		s.step, s.artifact = "", false
	}
	return func() { s.step, s.artifact = step, wasArtifact }
}

// once calls add for the bodies of the named task, unless it has for that key.
func (s *search) once(key, name string, add func()) {
	if s.started[key] || !s.enter(len(key)) {
		return
	}
	defer s.leave()
	defer s.inStep(name, false)()
	s.started[key] = true
	add()
}

// add records a body of the current step, unless it is empty or already there.
func (s *search) add(b Body) {
	if b.Variable == "" {
		b.Step, b.Artifact = s.step, s.artifact
	}
	if strings.Contains(b.Dir, unknown) {
		b.Text = "cd " + s.opaque() + "\n" + b.Text
		b.Dir = filepath.Dir(b.Dir[:strings.Index(b.Dir, unknown)])
	}
	b.Text = spellUnknown(strings.Trim(b.Text, " \t\n"))
	switch {
	case b.Text == "" || s.seen[b]:
	case len(s.seen) >= maxBodies || !s.spend(len(b.Text)):
		s.opaque()
	default:
		s.seen[b] = true
		s.task.Bodies = append(s.task.Bodies, b)
	}
}

// output adds a command whose output the runner uses, and returns that value.
func (s *search) output(command, dir string) string {
	if strings.TrimSpace(command) == "pwd" {
		return dir
	}
	s.add(Body{Text: command, Dir: dir})
	return unknown
}

// export adds a body that stands for a variable which the runner sets.
func (s *search) export(name, value, dir string) {
	if name == "" || nameLength(name, "_") != len(name) {
		return // no shell could see it
	}
	s.add(Body{Text: "export " + name + "=" + display.ShellQuote(value), Dir: dir, Variable: name, Value: value})
}

package program

import (
	"os"
	"path/filepath"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/redact"
	"gatepost/policy/word"
	"gatepost/workspace/file"
)

// countMarks counts the marks that stand for secrets in what an agent is shown.
func countMarks(text string) int { return strings.Count(text, redact.Mark) }

// Writes notes new text for a whole file that has more marks than the old.
func (s *Step) Writes(real, text string) { s.writesMarks(s.At, real, countMarks(text), false) }

// Edits gives the part the effect of replacing some of a file's text, and notes
// a change that adds more marks than it removes.
func (s *Step) Edits(file word.Word, removed, added string) {
	write := effect.Effect{Op: effect.Write}
	if strings.TrimSpace(added) == "" && removed != "" && holdsOnly(s.realPath(file), removed) {
		write.Content = &added
	}
	s.writesMarks(s.At, s.Touch(file, write), countMarks(added)-countMarks(removed), true)
}

// writesMarks notes that the part at a position leaves more marks in a file than
// it holds now. keeps says whether they come on top of the file's own. A new file
// has no secret to lose.
func (r *Runner) writesMarks(at int, real string, marks int, keeps bool) {
	if marks <= 0 || real == "" {
		return
	}
	old, err := file.ReadText(real, maxCompared)
	if !os.IsNotExist(err) && (keeps || countMarks(old) < marks) {
		r.Trace.Note(at, effect.UnclearTarget, 0, "The new text has "+redact.Mark+" in it, which may replace a secret that the agent was not shown.")
	}
}

// HereText makes a part of a here-document or here-string that holds marks.
func (r *Runner) HereText(p Place, text word.Word) {
	if countMarks(text.Text) > 0 {
		s := r.Begin(p, nil)
		s.addsMarks("", text.Text)
	}
}

// addsMarks records what the part takes out of its input and puts into its output.
func (s *Step) addsMarks(removed, added string) {
	if s.marks == nil {
		s.marks = map[int]int{}
	}
	s.marks[s.At] = max(countMarks(added)-countMarks(removed), 0)
}

// marksIn counts the marks that the part at a position may add to its output.
func (r *Runner) marksIn(at int) int {
	part := r.Trace.Part(at)
	if marks, known := r.marks[at]; known || part.Quiet || len(part.Argv) == 0 {
		return marks
	}
	// These only look for the text that they are given.
	if catalog.Listed("grep egrep fgrep zgrep rg ag ack git find fd test [", filepath.Base(part.Argv[0])) {
		return 0
	}
	marks := 0
	for _, arg := range part.Argv[1:] {
		r.Trace.Step(len(arg) / 4096)
		marks += countMarks(arg)
	}
	return marks
}

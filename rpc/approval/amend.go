package approval

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gatepost/policy"
	"gatepost/policy/redact"
	"gatepost/rpc/wire"
	"gatepost/workspace/preview"
)

// standIns are what a shown text has in place of a secret or an invisible character.
var standIns = [...]string{redact.Mark, "<U+"}

// RevisedFile is one file of an amended call. Its texts have LF line ends, and are not redacted.
type RevisedFile struct {
	Path string
	// Before is on disk, Proposed is the agent's version and Amended the user's.
	Before, Proposed, Amended string
}

// amendable says how a question's call can be amended, if it can. shown is its subject as the user sees it.
func amendable(question *Question, shown string) *wire.Amendable {
	covers := "This agent cannot take a changed call, so it is rejected, and the agent is asked to make your version."
	if question.PassesOnAmendment {
		covers = "Your version is judged again and runs in place of the agent's, which is told what changed."
	}
	all := func(holds func(Analysed) bool) bool {
		return !slices.ContainsFunc(question.Calls, func(call Analysed) bool { return !holds(call) })
	}
	switch {
	case shown != "" && all(func(call Analysed) bool { return call.Input.Command == shown }):
		return &wire.Amendable{Command: shown, Covers: covers}
	case all(proposesText):
		return &wire.Amendable{Covers: covers}
	}
	return nil
}

// proposesText reports a call of a file tool that says what its files are to hold.
func proposesText(call Analysed) bool {
	return call.Tool != policy.Shell && call.Tool != policy.Delete && spellsOutChanges(call)
}

// matchesByLine reports whether each line that the user sees stands for exactly one real line.
func matchesByLine(real *preview.Diff, shown *wire.Diff) bool {
	sameLength := func(a, b string) bool { return strings.Count(a, "\n") == strings.Count(b, "\n") }
	writes := real.OldPath == "" && (real.Change == preview.Edited || real.Change == preview.Created)
	return writes && len(shown.Hunks) > 0 && sameLength(real.Before, shown.Before) && sameLength(real.After, shown.After) &&
		!strings.Contains(real.Before+real.After, "\uFFFD") // it may stand for bytes that are not UTF-8
}

// CheckAmendment says what is wrong with an amendment to an approval as it was shown.
func CheckAmendment(shown *wire.Approval, amendment *wire.Amendment) error {
	switch {
	case shown.Amend == nil:
		return errors.New("this call cannot be amended")
	case amendment == nil:
		return errors.New(`"amendment" is missing`)
	case shown.Amend.Command != "":
		return checkCommand(amendment)
	case amendment.Command != "" || len(amendment.Files) == 0:
		return errors.New(`an amendment to this call needs "files", and no "command"`)
	}
	named := map[int]bool{}
	for _, amended := range amendment.Files {
		if shown.Preview == nil || amended.File < 0 || amended.File >= len(shown.Preview.Files) || named[amended.File] {
			return fmt.Errorf("file %d is not in the preview, or is named twice", amended.File)
		}
		named[amended.File] = true
		if err := checkFile(&shown.Preview.Files[amended.File], amended); err != nil {
			return err
		}
	}
	return nil
}

func checkCommand(amendment *wire.Amendment) error {
	switch {
	case len(amendment.Files) > 0 || strings.TrimSpace(amendment.Command) == "":
		return errors.New(`an amendment to a command needs a "command", and no "files"`)
	case len(amendment.Command) > policy.MaxCommand:
		return fmt.Errorf("the command is over the limit of %d MiB", policy.MaxCommand>>20)
	}
	return nil
}

func checkFile(shown *wire.Diff, amended wire.AmendedFile) error {
	switch {
	case !shown.Amendable:
		return errors.New("the change to " + shown.Path + " cannot be amended")
	case slices.ContainsFunc(amended.Hunks, func(i int) bool { return i < 0 || i >= len(shown.Hunks) }):
		return errors.New(shown.Path + " has no such hunk")
	case amended.Text == nil:
		return nil
	case len(amended.Hunks) > 0:
		return errors.New(`give a file's "text" or its "hunks", not both`)
	case len(*amended.Text) > preview.MaxFile || strings.Contains(*amended.Text, "\x00"):
		return fmt.Errorf("the new text of %s is binary, or over the limit of %d MiB", shown.Path, preview.MaxFile>>20)
	}
	for _, hunk := range preview.Text(shown.Path, shown.After, *amended.Text).Hunks {
		typed := strings.Join(hunk.Added, "\n")
		for _, standIn := range standIns {
			if strings.Contains(typed, standIn) && strings.Contains(shown.Before+shown.After, standIn) {
				return fmt.Errorf("a line that you changed in %s holds %s, which stands for hidden text; leave that line as it was", shown.Path, standIn)
			}
		}
	}
	return nil
}

// Revise applies an amendment to the real texts of the prompt's files, so that
// what was hidden from the user stays as it is. It returns every file of the call.
func (p *Prompt) Revise(amendment *wire.Amendment) ([]RevisedFile, error) {
	if p.preview == nil {
		return nil, errors.New("this call has no files")
	}
	real := slices.Collect(p.preview.diffs)
	shown := *p.Approval
	shown.Preview = &wire.Preview{}
	var files []RevisedFile
	for _, diff := range real {
		shown.Preview.Files = append(shown.Preview.Files, p.preview.show(diff))
		files = append(files, RevisedFile{Path: diff.Path, Before: diff.Before, Proposed: diff.After, Amended: diff.After})
	}
	if err := CheckAmendment(&shown, amendment); err != nil {
		return nil, err
	}
	for _, amended := range amendment.Files {
		file, seen := &files[amended.File], &shown.Preview.Files[amended.File]
		if amended.Text == nil {
			file.Amended = takeHunks(file.Before, file.Proposed, seen.Hunks, func(i int) bool { return slices.Contains(amended.Hunks, i) })
			continue
		}
		typed := preview.Text(file.Path, seen.After, *amended.Text)
		var hunks []wire.Hunk
		for _, hunk := range typed.Hunks {
			hunks = append(hunks, wire.Hunk(hunk))
		}
		file.Amended = takeHunks(file.Proposed, typed.After, hunks, func(int) bool { return true })
	}
	return files, nil
}

// takeHunks returns base with the chosen hunks' lines from other. The hunks only give positions.
func takeHunks(base, other string, hunks []wire.Hunk, chosen func(index int) bool) string {
	from, to := slices.Collect(strings.Lines(base)), slices.Collect(strings.Lines(other))
	var lines []string
	next, shift := 0, 0
	for i, hunk := range hunks {
		if chosen(i) {
			lines = append(lines, from[next:hunk.Line]...)
			lines = append(lines, to[hunk.Line+shift:][:len(hunk.Added)]...)
			next = hunk.Line + hunk.Removed
		}
		shift += len(hunk.Added) - hunk.Removed
	}
	return strings.Join(append(lines, from[next:]...), "")
}

package approval

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gatepost/policy"
	"gatepost/policy/effect"
	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/file"
	"gatepost/workspace/preview"
)

// diffPatience is how long a prompt waits for its diffs, which nearly always
// come at once. Later ones, and every blast radius, arrive as updates.
const diffPatience = 50 * time.Millisecond

// maxProbes is how many parts of one command get a blast radius.
const maxProbes = 8

// previewer makes the preview of one question, on a goroutine of its own.
type previewer struct {
	calls   []Analysed
	dirs    file.Dirs
	top     string
	hide    func(string) string
	scripts []script
}

// newPreviewer returns nil for a question that has nothing to preview.
func newPreviewer(question *Question) *previewer {
	if slices.ContainsFunc(question.Calls, namesOtherHost) {
		return nil
	}
	// Source code stays readable, as the user is to review it.
	p := &previewer{calls: question.Calls, dirs: question.View.Dirs, top: question.View.Top, hide: question.Redactor.Output}
	if slices.ContainsFunc(question.Decision.Findings, func(f policy.Finding) bool { return f.Kind == effect.SecretsFile }) {
		p.hide = question.Redactor.String
	}
	p.scripts = scriptsAskedAbout(question)
	if len(p.probes())+len(p.scripts) == 0 && !slices.ContainsFunc(p.calls, spellsOutChanges) {
		return nil
	}
	return p
}

// namesOtherHost reports a call with a path that must not be looked at before it is allowed.
func namesOtherHost(call Analysed) bool {
	elsewhere := func(path string) bool { return file.OnOtherHost(call.Cwd, path) }
	return elsewhere(call.Input.Path) || slices.ContainsFunc(call.Parts, func(part effect.Part) bool {
		unresolved := part.Has(func(e effect.Effect) bool { return e.Kind == effect.UnclearTarget })
		return unresolved && (slices.ContainsFunc(part.Argv, elsewhere) || slices.ContainsFunc(strings.Fields(call.Input.Patch), elsewhere))
	})
}

// startPreview returns the approval to show first, and a channel of the same
// approval with newer previews. The work ends with ctx.
func (q *Queue) startPreview(ctx context.Context, prompt *Prompt) (*wire.Approval, <-chan *wire.Approval) {
	p := prompt.preview
	if p == nil {
		return prompt.Approval, nil
	}
	with := func(shown wire.Preview) *wire.Approval {
		shown.Summary = summarise(&shown)
		update := *prompt.Approval
		update.Preview = &shown
		return &update
	}
	empty := wire.Preview{Files: []wire.Diff{}, Impacts: []wire.Impact{}, Pending: true}
	updates := make(chan *wire.Approval, maxProbes+2)
	go func() {
		shown := empty
		defer func() {
			_ = recover() // a failed preview leaves the question as it is
			shown.Pending = false
			updates <- with(shown)
		}()
		q.inTurn(ctx, func() { shown.Files, shown.Impacts = p.files(ctx, q), p.showScripts() })
		for _, part := range p.probes() {
			updates <- with(shown)
			q.inTurn(ctx, func() {
				if found, ok := preview.Blast(ctx, part.Dir, part.Argv); ok {
					shown.Impacts = append(slices.Clip(shown.Impacts), p.impact(found))
				}
			})
		}
	}()
	select {
	case first := <-updates:
		return first, updates
	case <-time.After(diffPatience):
		return with(empty), updates
	}
}

// inTurn runs work once few other previews are being made, unless ctx ends first.
func (q *Queue) inTurn(ctx context.Context, work func()) {
	select {
	case q.previewing <- struct{}{}:
		defer func() { <-q.previewing }()
		work()
	case <-ctx.Done():
	}
}

// probes lists the parts of the commands that have a blast radius.
func (p *previewer) probes() (parts []effect.Part) {
	for _, call := range p.calls {
		for _, part := range call.Parts {
			if call.Tool == policy.Shell && !part.Unknown && part.Dir != "" && len(parts) < maxProbes && preview.Covers(part.Argv) {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

func (p *previewer) impact(found preview.Impact) wire.Impact {
	impact := wire.Impact{Title: display.Visible(p.hide(found.Title)), Lines: []string{}, Partial: found.Partial}
	for _, line := range found.Lines {
		impact.Lines = append(impact.Lines, display.Visible(p.hide(line)))
	}
	return impact
}

func spellsOutChanges(call Analysed) bool {
	switch in := &call.Input; call.Tool {
	case policy.Write, policy.Edit:
		return in.Content != nil || len(in.Edits) > 0
	case policy.Shell:
		return len(PlainWrites(call.Parts)) > 0
	}
	return call.Tool == policy.Patch || call.Tool == policy.Delete
}

// diffs yields the changes that the calls spell out.
func (p *previewer) diffs(yield func(preview.Diff) bool) {
	for _, call := range p.calls {
		in := &call.Input
		path := file.Join(call.Cwd, p.dirs.Expand(in.Path))
		var diffs []preview.Diff
		switch {
		case call.Tool == policy.Write && in.Content != nil:
			diffs = append(diffs, preview.Write(path, *in.Content))
		case call.Tool == policy.Edit && len(in.Edits) > 0:
			var edits []preview.Replacement
			for _, edit := range in.Edits {
				edits = append(edits, preview.Replacement(edit))
			}
			diffs = append(diffs, preview.Edit(path, edits))
		case call.Tool == policy.Delete:
			diffs = append(diffs, preview.Delete(path))
		case call.Tool == policy.Patch:
			diffs, _ = preview.Patch(call.Cwd, in.Patch) // the subject of one that cannot be read is the patch itself
		case call.Tool == policy.Shell:
			for _, e := range PlainWrites(call.Parts) {
				if e.Append {
					diffs = append(diffs, preview.Append(e.Path, *e.Content))
				} else {
					diffs = append(diffs, preview.Write(e.Path, *e.Content))
				}
			}
		}
		for _, diff := range diffs {
			if !yield(diff) {
				return
			}
		}
	}
}

// PlainWrites lists the files that a command changes once, with a text that it spells out.
func PlainWrites(parts []effect.Part) (writes []effect.Effect) {
	changes := map[string]int{}
	for _, part := range parts {
		for _, e := range part.Effects {
			if e.Op == effect.Write || e.Op == effect.Delete {
				changes[e.Real]++
			}
			if e.Op == effect.Write && e.Content != nil {
				writes = append(writes, e)
			}
		}
	}
	return slices.DeleteFunc(writes, func(e effect.Effect) bool { return changes[e.Real] > 1 })
}

// files returns the redacted diffs, whose memory counts as pending until ctx ends.
func (p *previewer) files(ctx context.Context, q *Queue) []wire.Diff {
	files := []wire.Diff{}
	for diff := range p.diffs {
		if !q.admitPreview(ctx, len(diff.Before)+len(diff.After)+2*len(diff.Unified)) {
			diff.Before, diff.After, diff.Unified, diff.Hunks = "", "", "", nil
			diff.Note = fmt.Sprintf("Not shown: pending approvals hold their limit of %d MiB.", maxPendingBytes>>20)
		}
		files = append(files, p.show(diff))
	}
	return files
}

// show prepares one of the calls' diffs for the user.
func (p *previewer) show(diff preview.Diff) wire.Diff {
	shown := ShowDiff(diff, p.top, p.hide)
	shown.Amendable = proposesText(p.calls[0]) && matchesByLine(&diff, &shown)
	return shown
}

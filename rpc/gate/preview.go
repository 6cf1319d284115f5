package gate

import (
	"context"
	"fmt"
	"slices"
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

// previewer makes the preview of one question, apart from the trial that goes on.
type previewer struct {
	rulings []ruling
	dirs    file.Dirs
	top     string
	clean   func(string) string
}

// preview gives q its preview, at once or through the channel. Each value is
// the whole approval. The work ends with ctx.
func (t *trial) preview(ctx context.Context, q *question) <-chan *wire.Approval {
	// Source code stays readable, as the user is to review it.
	p := previewer{q.rulings, t.view.Dirs, t.view.Top, t.redactor().Output}
	if slices.ContainsFunc(q.Findings, func(f policy.Finding) bool { return f.Kind == effect.SecretsFile }) {
		p.clean = t.redactor().String
	}
	g, bare, updates := t.gate, *q.approval, make(chan *wire.Approval, maxProbes+2)
	with := func(shown wire.Preview) *wire.Approval {
		update := bare
		shown.Summary, update.Preview = summarise(&shown), &shown
		return &update
	}
	empty, probes := wire.Preview{Files: []wire.Diff{}, Impacts: []wire.Impact{}, Pending: true}, p.probes()
	if len(probes) == 0 && !slices.ContainsFunc(q.rulings, spellsOutChanges) {
		return nil
	}
	go func() {
		shown := empty
		defer func() {
			_ = recover() // a failed preview leaves the question as it is
			shown.Pending = false
			updates <- with(shown)
		}()
		g.inTurn(ctx, func() { shown.Files = p.files(ctx, g) })
		for _, part := range probes {
			updates <- with(shown)
			g.inTurn(ctx, func() {
				if found, ok := preview.Blast(ctx, part.Dir, part.Argv); ok {
					shown.Impacts = append(slices.Clip(shown.Impacts), p.impact(found))
				}
			})
		}
	}()
	select {
	case first := <-updates:
		q.approval = first
	case <-time.After(diffPatience):
		q.approval = with(empty)
	}
	return updates
}

// inTurn runs work once few other previews are being made, unless ctx ends first.
func (g *Gate) inTurn(ctx context.Context, work func()) {
	select {
	case g.previews <- struct{}{}:
		defer func() { <-g.previews }()
		work()
	case <-ctx.Done():
	}
}

// probes lists the parts of the commands that have a blast radius.
func (p *previewer) probes() (parts []effect.Part) {
	for _, r := range p.rulings {
		for _, part := range r.Parts {
			if r.call.Tool == policy.Shell && !part.Unknown && part.Dir != "" && len(parts) < maxProbes && preview.Covers(part.Argv) {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

func (p *previewer) impact(found preview.Impact) wire.Impact {
	impact := wire.Impact{Title: display.Visible(p.clean(found.Title)), Lines: []string{}, Partial: found.Partial}
	for _, line := range found.Lines {
		impact.Lines = append(impact.Lines, display.Visible(p.clean(line)))
	}
	return impact
}

func spellsOutChanges(r ruling) bool {
	switch in := &r.call.Input; r.call.Tool {
	case policy.Write, policy.Edit:
		return in.Content != nil || len(in.Edits) > 0
	case policy.Shell:
		return len(plainWrites(r.Parts)) > 0
	}
	return r.call.Tool == policy.Patch || r.call.Tool == policy.Delete
}

// diffs yields the changes that the calls spell out.
func (p *previewer) diffs(yield func(preview.Diff) bool) {
	for _, r := range p.rulings {
		in := &r.call.Input
		path := file.Join(r.call.Cwd, p.dirs.Expand(in.Path))
		var diffs []preview.Diff
		switch {
		case r.call.Tool == policy.Write && in.Content != nil:
			diffs = append(diffs, preview.Write(path, *in.Content))
		case r.call.Tool == policy.Edit && len(in.Edits) > 0:
			var edits []preview.Replacement
			for _, edit := range in.Edits {
				edits = append(edits, preview.Replacement(edit))
			}
			diffs = append(diffs, preview.Edit(path, edits))
		case r.call.Tool == policy.Delete:
			diffs = append(diffs, preview.Delete(path))
		case r.call.Tool == policy.Patch:
			diffs, _ = preview.Patch(r.call.Cwd, in.Patch) // the prompt still shows the patch itself
		case r.call.Tool == policy.Shell:
			for _, e := range plainWrites(r.Parts) {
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

// plainWrites lists the files that a command changes once, with a text that it spells out.
func plainWrites(parts []effect.Part) (writes []effect.Effect) {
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
func (p *previewer) files(ctx context.Context, g *Gate) []wire.Diff {
	files := []wire.Diff{}
	for diff := range p.diffs {
		if !g.hold(ctx, len(diff.Before)+len(diff.After)+2*len(diff.Unified)) {
			diff.Before, diff.After, diff.Unified, diff.Hunks = "", "", "", nil
			diff.Note = fmt.Sprintf("Not shown: pending approvals hold their limit of %d MiB.", maxPendingBytes>>20)
		}
		files = append(files, showDiff(diff, p.top, p.clean))
	}
	return files
}

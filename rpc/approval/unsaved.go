package approval

import (
	"context"
	"slices"

	"gatepost/policy/effect"
	"gatepost/rpc/wire"
)

// SetUnsaved lists the real paths of the files with unsaved changes in the editor.
func (q *Queue) SetUnsaved(realPaths []string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.unsaved = realPaths
	close(q.unsavedChanged)
	q.unsavedChanged = make(chan struct{})
}

// unsavedWarnings has one warning for each unsaved file that the prompt's call
// changes. The channel is closed once they may be out of date.
func (q *Queue) unsavedWarnings(p *Prompt) (warnings []string, outdated <-chan struct{}) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, path := range q.unsaved {
		if p.changes[path] {
			warnings = append(warnings, p.nameFile(path)+" has unsaved changes in the editor; the call sees the file on disk.")
		}
	}
	return warnings, q.unsavedChanged
}

// followUnsaved keeps the warnings of an approval, and of each newer preview of
// it, in step with the editor's unsaved files until ctx ends.
func (q *Queue) followUnsaved(ctx context.Context, p *Prompt, latest *wire.Approval, previews <-chan *wire.Approval) (*wire.Approval, <-chan *wire.Approval) {
	if len(p.changes) == 0 {
		return latest, previews
	}
	warnings, outdated := q.unsavedWarnings(p)
	warned := func() *wire.Approval {
		update := *latest
		update.Warnings = append(slices.Clip(latest.Warnings), warnings...)
		return &update
	}
	first, updates := warned(), make(chan *wire.Approval)
	go func() {
		for {
			select {
			case latest = <-previews:
			case <-outdated:
				shown := warnings
				warnings, outdated = q.unsavedWarnings(p)
				if slices.Equal(shown, warnings) {
					continue
				}
			case <-ctx.Done():
				return
			}
			select {
			case updates <- warned():
			case <-ctx.Done():
				return
			}
		}
	}()
	return first, updates
}

// changedFiles is the set of the real paths that the calls write or delete.
func changedFiles(calls []Analysed) map[string]bool {
	changed := map[string]bool{}
	for _, call := range calls {
		for _, part := range call.Parts {
			for _, e := range part.Effects {
				if e.Op == effect.Write || e.Op == effect.Delete {
					changed[e.Real] = true
				}
			}
		}
	}
	return changed
}

package program

import (
	"slices"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
)

// Span is a run of the trace's parts, by index. To is past the last one.
type Span struct{ From, To int }

// carried is what a file got from the parts that fed it.
type carried struct {
	// versions are the real paths whose stored versions it holds. A directory stands for any file in it.
	versions []string
	marks    int
}

// source is a part's read of a file. part is an index.
type source struct {
	part int
	*effect.Effect
}

// Feed tells the runner that what the readers print may end up in the files that
// the writers write, and that they run at the same time. readFirst, which may be
// nil, reports by their indexes that a reader has ended before a writer starts.
func (r *Runner) Feed(writers, readers Span, readFirst func(writer, reader int) bool) {
	if readers.From == readers.To {
		return
	}
	var sources []source
	var input carried
	gathered := false
	r.Trace.Step((writers.To - writers.From) / 16)
	for i := writers.From; i < writers.To; i++ {
		for _, write := range r.Trace.Parts[i].Effects {
			if write.Op != effect.Write {
				continue
			}
			if !gathered {
				sources, input = r.inputOf(readers)
				gathered = true
			}
			r.Trace.Step(len(sources) / 64)
			keeps := write.Append
			for _, read := range sources {
				if !sameFiles(read.Effect, &write) {
					continue
				}
				keeps = true
				if write.Truncates && (readFirst == nil || !readFirst(i, read.part)) {
					r.truncatesInput(i+1, &write, min(writers.From, readers.From))
					break
				}
			}
			r.judgeFedWrite(i+1, &write, input, keeps)
		}
	}
}

// inputOf returns the files on disk that some parts read, and what their output may carry.
func (r *Runner) inputOf(readers Span) (sources []source, input carried) {
	r.Trace.Step((readers.To - readers.From) / 16)
	for i := readers.From; i < readers.To; i++ {
		part := &r.Trace.Parts[i]
		input.marks += r.marksIn(i + 1)
		if part.Unknown && catalog.Listed("echo printf", part.Argv[0]) {
			// A variable may hold what an earlier part has read.
			input.versions = append(input.versions, r.versionsBefore(i)...)
		}
		for n := range part.Effects {
			switch e := &part.Effects[n]; {
			case e.Stored:
				input.versions = append(input.versions, e.Real)
			case e.Op == effect.Read || e.Op == effect.Load || e.Op == effect.Run || e.Op == effect.Mention && runsHere(part):
				sources = append(sources, source{i, e})
				held := r.carried[e.Real]
				r.Trace.Step(len(held.versions) / 16)
				input.versions = append(input.versions, held.versions...)
				input.marks += held.marks
			}
		}
	}
	return sources, input
}

// versionsBefore lists the real paths whose stored versions the parts before an index read.
func (r *Runner) versionsBefore(index int) (versions []string) {
	r.Trace.Step(index / 64)
	for i := range index {
		for _, e := range r.Trace.Parts[i].Effects {
			if e.Stored {
				versions = append(versions, e.Real)
			}
		}
	}
	return versions
}

// runsHere reports whether a part's arguments name files of this machine, and not of a host or container.
func runsHere(part *effect.Part) bool {
	return !part.Has(func(e effect.Effect) bool {
		return e.Own && (e.Kind == effect.Network || e.Kind == effect.RunsProgram)
	})
}

// sameFiles reports whether two effects are on one file, or on the files of one listing.
func sameFiles(a, b *effect.Effect) bool {
	listed := func(e *effect.Effect) bool { return e.Reach != nil && e.Reach.Named }
	return a.Real == b.Real && listed(a) == listed(b) && (!listed(a) || slices.Equal(a.Reach.Include, b.Reach.Include))
}

// judgeFedWrite judges a write of the part at a position by what it is fed. keeps says
// whether the file's old text is kept, or is part of the input.
func (r *Runner) judgeFedWrite(at int, write *effect.Effect, input carried, keeps bool) {
	if input.versions == nil && input.marks == 0 {
		return
	}
	if !keeps {
		r.restores(at, write, input.versions)
	}
	r.writesMarks(at, write.Real, input.marks, keeps)
	if r.carried == nil {
		r.carried = map[string]carried{}
	}
	r.carried[write.Real] = input
}

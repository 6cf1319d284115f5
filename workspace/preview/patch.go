package preview

import (
	"cmp"
	"strings"

	"gatepost/workspace/file"
	"gatepost/workspace/patch"
)

// maxPatched bounds the text that the preview of one patch holds.
const maxPatched = 8 * MaxFile

// Patch previews a patch in either form, whose relative names start at dir. Each
// part sees the work of those before it. The error is that of patch.Parse.
func Patch(dir, text string) ([]Diff, error) {
	files, err := patch.Parse(text)
	if err != nil {
		return nil, err
	}
	p := patching{dir: dir, files: map[string]content{}}
	diffs := make([]Diff, len(files))
	for i, f := range files {
		diffs[i] = p.apply(f)
	}
	return diffs, nil
}

type patching struct {
	dir   string
	files map[string]content // as the patch has left them so far
	held  int
}

func (p *patching) path(name string) string {
	path := file.Join(p.dir, name)
	if strings.Contains(name, "..") { // after a link, cleaning would name another file
		if real, err := file.Real(path); err == nil {
			return real
		}
	}
	return file.Clean(path)
}

func (p *patching) read(path string) content {
	if p.held > maxPatched {
		return content{exists: true, problem: "The patch is too large to show in full."}
	}
	c, ok := p.files[path]
	if !ok {
		c = read(path)
	}
	p.held += len(c.text)
	return c
}

func (p *patching) apply(f patch.File) Diff {
	from, to := p.path(cmp.Or(f.Old, f.New)), p.path(cmp.Or(f.New, f.Old))
	c := p.read(from)
	d, ok := c.start(to)
	switch f.Op {
	case patch.Delete:
		d = Diff{Path: from, Change: Deleted}
		d.remove(c)
		p.files[from] = content{}
		return d
	case patch.Rename:
		d.Change, d.OldPath = Renamed, from
	case patch.Copy:
		d.Change, d.OldPath = Created, from
		d.note("It is a copy of " + valid(from) + ".")
	}
	if f.Op == patch.Create && c.exists || from != to && p.read(to).exists {
		d.note("It replaces a file that exists.")
	}
	if f.Link() {
		d.note("It is a symbolic link, and the text is its target.")
	} else if f.NewMode != "" && f.NewMode != cmp.Or(f.OldMode, "100644") {
		d.note("Its mode becomes " + valid(strings.TrimPrefix(f.NewMode, "100")) + ".")
	}
	if ok {
		if after, err := f.Apply(c.text); err != nil && !c.exists && f.Op != patch.Create {
			d.Change = Edited
			d.note(missing)
		} else if err != nil {
			d.note("The change cannot be shown: " + err.Error() + ".")
		} else {
			d.finish(c.text, after)
			c = content{text: after, exists: true}
		}
	}
	if f.Op == patch.Rename {
		p.files[from] = content{}
	}
	p.files[to] = c
	return d
}

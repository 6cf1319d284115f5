package powershell

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gatepost/policy/effect"
	"gatepost/workspace/file"
)

// changing are lines that change files below their folder. They use no alias that is a program on Linux.
var changing = []string{
	`Remove-Item -Recurse -Force src`,
	`ri docs\*.txt`,
	`ri *.md -Force`,
	`ri src -Recurse -Include *.log`,
	`ri -LiteralPath 'src\[id]' -r`,
	"ri 'src\\`[id`]\\*'",
	`'a.log', 'README.md' | ri`,
	`cd src; ri a -r`,
	`gci -r -Filter *.log | ri`,
	`gci docs | % { ri $_.FullName -Recurse }`,
	`gci guide.md -Recurse | ri`,
	`gci d* -Exclude *.txt | ri -r`,
	`gci src -Depth 1 -File | Clear-Content`,
	`Set-Content README.md new; Add-Content a.log more; 'x' > docs\g*.md`,
	`gci src -r -Filter *.ts | % { (gc $_.FullName) -replace 'old', 'new' | Set-Content $_.FullName }`,
	`Copy-Item README.md, a.log docs\guide.md`,
	`Copy-Item docs\* src -Recurse -Force`,
	`cpi docs\sub\guide.md docs`,
	`Move-Item docs\*.md src`,
	`Rename-Item src\a z`,
	`ni README.md -Force; ni -Path docs -Name new.txt -Value v`,
}

func contents(root string) map[string]string {
	texts := map[string]string{}
	_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
		if data, err := os.ReadFile(path); err == nil {
			texts[path] = string(data)
		}
		return nil
	})
	return texts
}

// covers reports whether an effect stands for a change to a file.
func covers(e effect.Effect, path string) bool {
	rel, below := file.Rel(e.Real, path)
	switch {
	case e.Op != effect.Write && e.Op != effect.Delete || e.Real == "" || !below:
		return false
	case e.Reach == nil:
		return e.Real == path || e.Other != ""
	}
	names := strings.Split(rel, file.Sep)
	within := func(name string) bool { return admits(effect.Reach{Include: e.Reach.Within}, name) }
	return admits(*e.Reach, filepath.Base(path)) && slices.ContainsFunc(names, within) && (e.Reach.Depth == 0 || len(names) <= e.Reach.Depth)
}

// Undo saves what the effects name, so they must name every file that a line really changes.
func TestRealChanges(t *testing.T) {
	var lines, roots []string
	var before []map[string]string
	var parts [][]effect.Part
	for _, line := range changing {
		root := file.RealOr(t.TempDir())
		for name := range strings.FieldsSeq("README.md .hidden.md a.log src/main.go src/a/b.ts src/a/c.log src/[id]/page.tsx docs/guide.md docs/Notes.TXT docs/sub/guide.md") {
			path := filepath.Join(root, name)
			if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte("old "+name), 0o600) != nil {
				t.Fatal("cannot write", path)
			}
		}
		lines, roots = append(lines, "Set-Location -ErrorAction Stop -LiteralPath '"+root+"'; "+line), append(roots, root)
		before, parts = append(before, contents(root)), append(parts, partsOf(line, root))
	}
	askPowerShell(t, "changes.ps1", lines, new(bool))
	for i, line := range changing {
		after := contents(roots[i])
		if maps.Equal(before[i], after) {
			t.Errorf("%s changed nothing", line)
		}
		for _, path := range slices.AppendSeq(slices.Collect(maps.Keys(before[i])), maps.Keys(after)) {
			old, was := before[i][path]
			now, is := after[path]
			named := slices.ContainsFunc(parts[i], func(p effect.Part) bool { return p.Has(func(e effect.Effect) bool { return covers(e, path) }) })
			if (old != now || was != is) && !named {
				t.Errorf("%s changed %s, which no effect names", line, path)
			}
		}
	}
}

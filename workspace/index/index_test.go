package index

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gatepost/workspace/file"
	"gatepost/workspace/fixture"
)

func secret(path string) bool { return strings.HasPrefix(filepath.Base(path), "secret") }

func open(w *fixture.World, mark func(string) bool) *Index {
	return Open(w.Dirs.State, w.Root, "key", mark, false)
}

func list(t testing.TB, x *Index, dir string, skip func(string) bool) (names []string) {
	entries, err := x.Under(dir, skip, time.Time{})
	if err != nil {
		t.Error(err)
	}
	for _, e := range entries {
		names = append(names, e.Path+map[bool]string{true: "@"}[e.Link])
	}
	slices.Sort(names)
	return names
}

// populate makes folders of ten files and waits until their times can be trusted.
func populate(w *fixture.World, folders int) {
	for i := range folders * 10 {
		w.Write(fmt.Sprintf("%d/%d/%d", i/10%20, i/10, i), "")
	}
	w.Write("0/secret", "")
	for st, _ := file.Lstat(w.Path("0")); !settled(st, time.Now()); {
		time.Sleep(10 * time.Millisecond)
	}
}

func stored(w *fixture.World) []string {
	files, _ := filepath.Glob(filepath.Join(w.Dirs.State, folder, "*"))
	return files
}

func TestAgreesWithAWalk(t *testing.T) {
	w, random := fixture.New(t), rand.New(rand.NewPCG(1, 2))
	somewhere := func() string {
		path := w.Root
		for range 1 + random.IntN(3) {
			path = filepath.Join(path, []string{"a", "b", "secret", "skipped"}[random.IntN(4)])
		}
		return path
	}
	skip := func(dir string) bool { return filepath.Base(dir) == "skipped" }
	x, total := open(w, secret), 0
	for step := range 600 {
		switch path := somewhere(); random.IntN(6) {
		case 0:
			_ = os.RemoveAll(path)
		case 1:
			_ = os.Rename(path, somewhere())
		case 2:
			_ = os.Symlink("nowhere/at/all", path)
		case 3:
			_ = os.WriteFile(path, nil, 0o600)
		default:
			_ = os.MkdirAll(path, 0o700)
		}
		switch step % 25 {
		case 0:
			time.Sleep(60 * time.Millisecond) // lets some folders settle
		case 5:
			x.save()
			x = open(w, secret)
		}
		for _, dir := range []string{somewhere(), w.Root}[:1+step%2] {
			var want []string
			_ = filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
				switch {
				case err != nil:
				case d.IsDir() && path != dir && skip(path):
					return fs.SkipDir
				case d.Type()&fs.ModeSymlink != 0:
					want = append(want, path+"@")
				case !d.IsDir() && strings.Contains(path[len(w.Root):], "secret"):
					want = append(want, path)
				}
				return nil
			})
			slices.Sort(want)
			if got := list(t, x, dir, skip); !slices.Equal(got, want) {
				t.Fatalf("step %d: got %v, want %v", step, got, want)
			}
			total += len(want)
		}
	}
	if total < 500 {
		t.Errorf("only %d entries were compared", total)
	}
}

func TestAnotherProcessReadsOnlyWhatChanged(t *testing.T) {
	w := fixture.New(t)
	populate(w, 40)
	list(t, Open(w.Dirs.State, w.Root, "key", secret, true), w.Root, nil)
	if stored(w) != nil {
		t.Error("a read-only index was saved")
	}
	list(t, open(w, secret), w.Root, nil)
	before, _ := os.Stat(w.Path("1/1"))
	w.Write("1/1/secret", "")
	_ = os.Chtimes(w.Path("1/1"), before.ModTime(), before.ModTime())
	marks := 0
	got := list(t, open(w, func(path string) bool { marks++; return secret(path) }), w.Root, nil)
	if len(got) != 2 || marks != 11 {
		t.Errorf("found %v after looking at %d names", got, marks)
	}
	data, _ := os.ReadFile(stored(w)[0])
	for _, damaged := range []string{"", string(data[:len(data)/2]), strings.Replace(string(data), "secret", "sacred", 1)} {
		w.Write(stored(w)[0], damaged)
		if !slices.Equal(list(t, open(w, secret), w.Root, nil), got) {
			t.Error("a damaged file changed the answer")
		}
	}
}

func TestKeysAreApartAndPruned(t *testing.T) {
	w := fixture.New(t)
	populate(w, 40)
	newer := w.Write(filepath.Join(w.Dirs.State, "index/v2/file"), "newer")
	for i := range keptPerRoot + 2 {
		want := w.Path(fmt.Sprint("0/0/", i))
		x := Open(w.Dirs.State, w.Root, want, func(path string) bool { return path == want }, false)
		if got := list(t, x, w.Root, nil); !slices.Equal(got, []string{want}) {
			t.Errorf("got %v", got)
		}
	}
	if _, err := os.Stat(newer); err != nil || len(stored(w)) != keptPerRoot {
		t.Errorf("kept %v; another version's file: %v", stored(w), err)
	}
}

func TestDeadlineKeepsProgress(t *testing.T) {
	w := fixture.New(t)
	populate(w, 60)
	cut := 0
	for range 100 {
		marks, deadline := 0, time.Now().Add(150*time.Millisecond)
		_, err := open(w, func(string) bool {
			marks++
			if marks == 300 {
				time.Sleep(time.Until(deadline) + time.Millisecond)
			}
			return false
		}).Under(w.Root, nil, deadline)
		if err == nil && cut > 0 {
			return
		} else if !errors.Is(err, ErrDeadline) {
			t.Fatalf("got %v", err)
		}
		cut++
	}
	t.Error("the build never finished")
}

func TestLimit(t *testing.T) {
	w := fixture.New(t)
	populate(w, 40)
	x := open(w, secret)
	x.limit = 100
	for range 2 {
		if _, err := x.Under(w.Root, nil, time.Time{}); !errors.Is(err, ErrTooLarge) {
			t.Errorf("got %v", err)
		}
	}
	if got := list(t, x, w.Path("0"), nil); len(got) != 1 {
		t.Errorf("a folder within the limit gave %v", got)
	}
}

func TestOutsideAndConcurrent(t *testing.T) {
	w := fixture.New(t)
	outside, inside := w.Write("~/secrets/a/key", ""), w.Write("secret", "")
	x := open(w, secret)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if got := append(list(t, x, filepath.Dir(outside), nil), list(t, x, w.Root, nil)...); !slices.Equal(got, []string{outside, inside}) {
				t.Errorf("got %v", got)
			}
		})
	}
	group.Wait()
}

func TestStoredFormat(t *testing.T) {
	sample := encode(&node{stamp: stamp{1, 2, 3}, size: 9, files: []markedFile{{".env", false}, {"link", true}}, dirs: []node{
		{name: ".ssh", marked: true, stamp: stamp{4, 5, 6}, size: 1, files: []markedFile{{"config", false}}},
	}})
	data, err := os.ReadFile("../../testdata/formats/index-v1.bin")
	if err != nil || string(data) != string(sample) {
		t.Fatalf("the stored form changed without a new version (%v)", err)
	}
	ssh := decode(data).child(".ssh")
	ssh.unpack()
	if !ssh.marked || ssh.stamp != (stamp{4, 5, 6}) || !slices.Equal(ssh.files, []markedFile{{"config", false}}) {
		t.Errorf("got %+v", ssh)
	}
}

// The tree has 50,000 files in 5,000 folders. The floor is a stat of each folder.
func BenchmarkUnder(b *testing.B) {
	w := fixture.New(b)
	populate(w, 5000)
	var folders []string
	warm := open(w, secret)
	list(b, warm, w.Root, func(dir string) bool { folders = append(folders, dir); return false })
	run := func(name string, operation func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				operation()
			}
		})
	}
	run("floor", func() {
		for _, dir := range folders {
			_, _ = file.Lstat(dir)
		}
	})
	run("warm", func() { list(b, warm, w.Root, nil) })
	run("loaded", func() { list(b, open(w, secret), w.Root, nil) })
	run("loaded-one-folder", func() { list(b, open(w, secret), w.Path("0/0"), nil) })
	run("first", func() { list(b, Open("", w.Root, "", secret, true), w.Root, nil) })
}

package file_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"gatepost/workspace/file"
	"gatepost/workspace/fixture"
)

func TestEncodingsReadAlikeAndRoundTrip(t *testing.T) {
	for name, data := range map[string]string{
		"plain":    "é\r\n",
		"BOM":      "\xef\xbb\xbfé\r\n",
		"UTF-16LE": "\xff\xfe\xe9\x00\r\x00\n\x00",
		"UTF-16BE": "\xfe\xff\x00\xe9\x00\r\x00\n",
	} {
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, []byte(data), 0o600); err != nil {
			t.Fatal(err)
		}
		text, err := file.ReadText(path, 100)
		if text != "é\r\n" || err != nil {
			t.Errorf("%s: read %q, %v", name, text, err)
		}
		if back, err := file.EncodeLike([]byte(data), text); !bytes.Equal(back, []byte(data)) {
			t.Errorf("%s: encoded as %q, %v", name, back, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	w := fixture.New(t)
	w.Write("five", "12345")
	if err := exec.Command(fixture.Need(t, "mkfifo"), w.Path("fifo")).Run(); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name  string
		limit int64
		want  error
	}{{"five", 5, nil}, {"five", 4, file.ErrTooLarge}, {"fifo", 5, file.ErrNotRegular}, {".git", 5, file.ErrNotRegular}, {"none", 5, fs.ErrNotExist}} {
		if _, err := file.ReadText(w.Path(c.name), c.limit); !errors.Is(err, c.want) {
			t.Errorf("%s up to %d: got %v, want %v", c.name, c.limit, err, c.want)
		}
	}
}

func TestStampFollowsTheFile(t *testing.T) {
	w := fixture.New(t)
	data, first, err := file.ReadBytes(w.Write("file", ""), 10)
	if data == nil || err != nil || first != file.StampOf(w.Path("file")) {
		t.Fatalf("an empty file gave %v, %v, %v", data, first, err)
	}
	if file.StampOf(w.Write("file", "x")) == first || file.StampOf(w.Path("none")) != (file.Stamp{}) {
		t.Error("the stamp does not follow the file")
	}
}

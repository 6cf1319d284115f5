package state

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"gatepost/workspace/file"
)

func newest(t *testing.T, rd *LogReader, limit int) []Record {
	t.Helper()
	records, err := rd.Newest(limit)
	if err != nil {
		t.Fatal(err)
	}
	return records
}

func add(t *testing.T, dirs file.Dirs, r Record) {
	t.Helper()
	if err := AppendLog(dirs, &r); err != nil {
		t.Error(err)
	}
}

func TestSampleAfterARestart(t *testing.T) {
	dirs := file.Dirs{State: "../../testdata/formats"}
	for _, c := range []struct {
		filter LogFilter
		limit  int
		want   string
	}{
		{LogFilter{}, 0, "asked:cancelled decision: grant:inactive asked:answered"},
		{LogFilter{}, 1, "asked:cancelled"},
		{LogFilter{Session: "s1"}, 0, "decision: grant:inactive asked:answered"},
		{LogFilter{Session: "abcdef"}, 0, "asked:cancelled"},
		{LogFilter{Agent: "Claude", Rule: "network"}, 0, "decision: asked:answered"},
		{LogFilter{Decisions: []string{"allow"}}, 0, "decision:"},
		{LogFilter{Roots: []string{"/blog"}}, 0, "asked:cancelled"},
		{LogFilter{Since: time.Date(2026, 1, 31, 9, 0, 3, 0, time.UTC)}, 0, "asked:cancelled decision:"},
	} {
		var got []string
		for _, r := range newest(t, &LogReader{Dirs: dirs, Filter: c.filter}, c.limit) {
			got = append(got, r.Event+":"+r.Status)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v: got %v, want %s", c.filter, got, c.want)
		}
	}
}

func TestLineMatchesTheStructAndItsLimit(t *testing.T) {
	full := Record{
		LogVersion, time.Unix(1, 2).UTC(), "a", "b", "c", "d", "e", "f", "g", "h\n\"", "i", "j", "k", "l", "m", "n", "o", "p", "q", "r",
		Process{PID: 1, Start: 2}, false, "",
	}
	if want, _ := json.Marshal(full); string(full.line()) != string(want)+"\n" {
		t.Errorf("got  %swant %s", full.line(), want)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Repeat(string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")), rapid.IntRange(0, 5000).Draw(t, "times"))
		line := (&Record{Event: EventDecided, Decision: "deny", Subject: text, Reason: text, Session: text}).line()
		var got Record
		if err := json.Unmarshal(line, &got); err != nil || len(line) > MaxRecord || got.Decision != "deny" || len(text) > MaxRecord && !got.Cut {
			t.Fatalf("%v: %s", err, line)
		}
	})
}

func TestWritersNeverMixTheirLines(t *testing.T) {
	dirs := file.Dirs{State: t.TempDir()}
	var writers sync.WaitGroup
	for range 16 {
		writers.Go(func() {
			for range 100 {
				add(t, dirs, Record{Time: time.Now(), Event: EventDecided, Agent: "codex", Subject: strings.Repeat("x", 3000)})
			}
		})
	}
	writers.Wait()
	if got := len(newest(t, &LogReader{Dirs: dirs}, 0)); got != 1600 || time.Since(LastSeen(dirs)["codex"]) > time.Hour {
		t.Errorf("%d records, last seen %v", got, LastSeen(dirs))
	}
}

func TestBadLinesCostOnlyThemselves(t *testing.T) {
	dirs, now := file.Dirs{State: t.TempDir()}, time.Now()
	add(t, dirs, Record{Time: now, Subject: "first"})
	path := filepath.Join(LogDir(dirs), now.UTC().Format(logFileLayout))
	text, _ := os.ReadFile(path)
	if err := os.WriteFile(path, append(text, "\r\n{\"v\":2,\"time\":7}\ngarbage\n{\"v\":1,\"subject\":\"cut o"...), 0o600); err != nil {
		t.Fatal(err)
	}
	add(t, dirs, Record{Time: now, Subject: `{"v":second`})
	rd := LogReader{Dirs: dirs}
	if got := newest(t, &rd, 0); len(got) != 2 || got[0].Subject != `{"v":second` || rd.Skipped.Damaged != 2 || rd.Skipped.Newer != 1 {
		t.Errorf("got %+v, skipped %+v", got, rd.Skipped)
	}
}

func TestFollowSeesEachNewRecordOnce(t *testing.T) {
	dirs, now := file.Dirs{State: t.TempDir()}, time.Now()
	add(t, dirs, Record{Time: now.Add(-3 * time.Hour), Subject: "old"})
	add(t, dirs, Record{Time: now, Subject: "shown"})
	rd := LogReader{Dirs: dirs}
	newest(t, &rd, 1)
	add(t, dirs, Record{Time: now, Subject: "new"})
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var got []string
	err := rd.Follow(ctx, func(r *Record) error {
		got = append(got, r.Subject)
		if len(got) == 1 {
			add(t, dirs, Record{Time: now.Add(time.Hour), Subject: "next file"})
		} else {
			stop()
		}
		return nil
	})
	if err != nil || !slices.Equal(got, []string{"new", "next file"}) {
		t.Errorf("%v: %q", err, got)
	}
}

func TestPruneLog(t *testing.T) {
	dirs, now := file.Dirs{State: t.TempDir()}, time.Now()
	for _, days := range []int{91, 89, 2, 1, 0} {
		add(t, dirs, Record{Time: now.AddDate(0, 0, -days), Subject: fmt.Sprint(days), Reason: strings.Repeat("x", 900)})
	}
	for _, c := range []struct {
		bytes int64
		want  string
	}{{1 << 20, "0 1 2 89 "}, {2500, "0 1 "}, {1, "0 "}} {
		err, got := PruneLog(dirs, now.AddDate(0, 0, -90), c.bytes), ""
		for _, r := range newest(t, &LogReader{Dirs: dirs}, 0) {
			got += r.Subject + " "
		}
		if err != nil || got != c.want {
			t.Errorf("within %d bytes: %v, %q", c.bytes, err, got)
		}
	}
}

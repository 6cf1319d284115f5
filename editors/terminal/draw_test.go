package terminal

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gatepost/rpc/wire"
	"gatepost/workspace/display"
)

var sequences = regexp.MustCompile(`\x1b\[[0-9;?]*[a-zA-Z]`)

func TestWrappingDropsNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, width := display.Visible(rapid.String().Draw(t, "text")), rapid.IntRange(3, 40).Draw(t, "width")
		rows := paragraph(plain, "", text, width)
		if strings.Join(rows, "") != text {
			t.Fatalf("got %q", rows)
		}
		for _, row := range rows {
			if cells(row) > width {
				t.Fatalf("%q is too wide", row)
			}
		}
	})
}

func TestAnySizeOfPaneIsFilledAndNoMore(t *testing.T) {
	long := strings.Repeat("日本語 and words ", 30)
	approval := &wire.Approval{
		Title: long, Agent: "claude", Subject: display.NewText(long), Warnings: []string{long},
		Choices: []wire.Choice{{Key: "a", Label: long}, {Key: "r", Label: "Reject"}},
		Preview: &wire.Preview{Files: []wire.Diff{{Path: long, Unified: "@@\n+" + long + "\n"}}},
	}
	rapid.Check(t, func(t *rapid.T) {
		width, height := rapid.IntRange(1, 200).Draw(t, "width"), rapid.IntRange(1, 60).Draw(t, "height")
		in := &inbox{pending: []*wire.Approval{approval, approval}, scroll: rapid.Int().Draw(t, "scroll"), notice: long}
		in.replaced = rapid.Bool().Draw(t, "replaced")
		line := &lineEditor{title: long, text: []rune(long), cursor: rapid.IntRange(0, len([]rune(long))).Draw(t, "cursor")}
		in.dialogs = rapid.SliceOfN(rapid.SampledFrom([]dialog{in.mainMenu(), in.mainMenu().showingWhole(), line, &question{text: long}}), 0, 2).Draw(t, "dialogs")
		rows := strings.Split(sequences.ReplaceAllString(in.draw(width, height), ""), "\n")
		if len(rows) != height {
			t.Fatalf("%d rows", len(rows))
		}
		for _, row := range rows {
			if width >= 30 && cells(row) > width {
				t.Fatalf("%q is too wide", row)
			}
		}
	})
}

func TestKeepingSomeHunksGivesTheTextBetweenBeforeAndAfter(t *testing.T) {
	diff := &wire.Diff{
		Before: "a\nb\nc\nd", After: "top\na\nc\nD",
		Hunks: []wire.Hunk{{Added: []string{"top"}}, {Line: 1, Removed: 1}, {Line: 3, Removed: 1, Added: []string{"D"}}},
	}
	for want, kept := range map[string][]int{diff.Before: nil, "top\na\nb\nc\nd": {0}, "a\nc\nd": {1}, diff.After: {0, 1, 2}} {
		if got := withHunks(diff, kept); got != want {
			t.Errorf("hunks %v: got %q, want %q", kept, got, want)
		}
	}
}

package terminal

import (
	"fmt"
	"slices"
	"strings"

	"gatepost/rpc/wire"
)

// page is one way to look at an approval.
type page int

const (
	overviewPage page = iota
	explanationPage
	subjectPage
	previewPage
)

// subjectRows is how much of a long command the overview shows.
const subjectRows = 6

// pageCache remembers the rows of the last page drawn, since a diff can be long.
type pageCache struct {
	approval *wire.Approval
	page     page
	width    int
	rows     []string
}

func (c *pageCache) rowsOf(a *wire.Approval, p page, width int) []string {
	if c.approval != a || c.page != p || c.width != width {
		*c = pageCache{approval: a, page: p, width: width, rows: pageRows(a, p, width)}
	}
	return c.rows
}

func pageRows(a *wire.Approval, p page, width int) []string {
	title := paragraph(bold, " ", numbered(a, a.Title), width)
	subject := paragraph(cyan, " │ ", a.Subject.Full, width)
	switch p {
	case explanationPage:
		return paragraph(plain, " ", a.Explanation, width)
	case subjectPage:
		return sections(title, subject)
	case previewPage:
		return previewRows(a.Preview, width)
	}
	if hidden := len(subject) - subjectRows; hidden > 1 {
		cut := fmt.Sprintf("Cut short: %d more lines. Press v to read it whole.", hidden)
		subject = append(subject[:subjectRows], paragraph(yellow, " ", cut, width)...)
	}
	if a.Cwd != "" {
		title = append(title, paragraph(dim, " ", "in "+a.Cwd, width)...)
	}
	return sections(title, subject, reasonRows(a, width), previewRows(a.Preview, width))
}

// numbered puts an approval's number before a text, to tell apart two that read alike.
func numbered(a *wire.Approval, text string) string {
	if a.Number == 0 {
		return text
	}
	return fmt.Sprintf("#%d %s", a.Number, text)
}

// sections joins groups of rows with an empty row between them.
func sections(groups ...[]string) []string {
	var rows []string
	for _, group := range groups {
		if len(rows) > 0 && len(group) > 0 {
			rows = append(rows, "")
		}
		rows = append(rows, group...)
	}
	return rows
}

func reasonRows(a *wire.Approval, width int) []string {
	look := yellow
	if a.Risk == "high" || a.Risk == "forbidden" {
		look = red
	}
	rows := paragraph(look, " ", a.Reason, width)
	for _, f := range a.Findings {
		if !strings.Contains(a.Reason, strings.TrimSuffix(f.Reason, ".")) {
			rows = append(rows, paragraph(look, " ", f.Reason, width)...)
		}
	}
	return slices.Concat(rows, paragraph(dim, " ", a.Undo, width), paragraph(dim, " ", a.Purpose, width))
}

func previewRows(p *wire.Preview, width int) []string {
	if p == nil {
		return nil
	}
	var groups [][]string
	for _, impact := range p.Impacts {
		title := impact.Title
		if impact.Partial {
			title += " (partial)"
		}
		lines := paragraph(plain, "   ", strings.Join(impact.Lines, "\n"), width)
		groups = append(groups, slices.Concat(paragraph(bold, " ", title, width), lines))
	}
	for i := range p.Files {
		groups = append(groups, diffRows(&p.Files[i], width))
	}
	if len(groups) == 0 || p.Pending {
		groups = append(groups, paragraph(dim, " ", p.Summary, width))
	}
	return sections(groups...)
}

func diffRows(d *wire.Diff, width int) []string {
	name := d.Path
	if d.OldPath != "" {
		name = d.OldPath + " → " + d.Path
	}
	rows := paragraph(bold, " ", fmt.Sprintf("%s  (%s, +%d −%d)", name, d.Change, d.Added, d.Removed), width)
	rows = append(rows, paragraph(yellow, " ", d.Note, width)...)
	return append(rows, unifiedRows(d.Unified, width)...)
}

// unifiedRows draws the hunks of a unified diff.
func unifiedRows(unified string, width int) (rows []string) {
	inHunks := false
	for line := range strings.Lines(unified) {
		look := plain
		switch line[0] {
		case '@':
			look = dim
			inHunks = true
		case '+':
			look = green
		case '-':
			look = red
		}
		if inHunks {
			rows = append(rows, paragraph(look, " ", line, width)...)
		}
	}
	return rows
}

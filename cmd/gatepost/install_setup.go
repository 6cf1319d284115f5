package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"gatepost/cmd/gatepost/internal/check"
	"gatepost/cmd/gatepost/internal/doctor"
	"gatepost/cmd/gatepost/internal/replay"
	"gatepost/policy"
	"gatepost/workspace"
	"gatepost/workspace/display"
	"gatepost/workspace/importer"
)

// The figure at the end of the set-up is of the newest transcripts, so that it takes seconds.
const (
	figureDays  = 30
	figureBytes = 32 << 20
)

// finishSetUp takes the steps that follow connecting the agents, even if one fails. Importing
// and trusting loosen the gate, so they need a yes on a terminal, which --yes does not give.
func finishSetUp(c *verbContext) error {
	// Trust comes first, since a project's own allow rules are imported only if it is trusted.
	err := errors.Join(offerTrust(c.afresh()), offerImport(c.afresh()), printContainment(c.afresh()))
	c.say("Questions appear in the editor that has the project open, or in `gatepost inbox`. `gatepost doctor` checks the set-up.")
	return errors.Join(err, printOwnFigure(c.afresh()))
}

// afresh returns a context that has not yet read the settings and trust, and may change them.
func (c *verbContext) afresh() *verbContext {
	fresh := &verbContext{output: c.output, cmd: c.cmd, dirs: c.dirs, options: workspace.Options{Dirs: c.dirs}}
	fresh.opened.answers = c.answers()
	return fresh
}

func offerTrust(c *verbContext) error {
	view, err := c.view()
	if err != nil || projectRoot(view) == "" || view.TrustKnown {
		return err
	}
	question := "Trust " + display.Visible(view.Root) + "? Its edits and checks then run unasked, so say yes only to code that you trust."
	if c.confirm(question) != nil {
		c.say("Edits and checks ask until you trust a project: in your editor, or with `gatepost trust`.")
		return nil
	}
	return runTrust(c, nil)
}

func offerImport(c *verbContext) error {
	flags := importFlags{yes: true}
	opts, err := flags.options(c)
	if err != nil {
		return err
	}
	plan, err := importer.Prepare(opts, nil)
	if err != nil || plan.Empty() && !plan.Failed() {
		return err
	}
	var sources []string
	for _, report := range plan.Reports {
		sources = append(sources, report.Source)
	}
	if !plan.Empty() && isTerminal(os.Stdin) {
		for _, report := range plan.Reports {
			printImportSummary(c, report)
		}
		if c.confirm("Import these? None becomes looser than it was; `gatepost import --dry-run` lists each.") == nil {
			return flags.offerToSave(c, plan, c.shortPath(opts.SettingsFile))
		}
	}
	c.say("There are permission settings to bring over (%s): `gatepost import` shows them and asks.", strings.Join(sources, ", "))
	return nil
}

func printImportSummary(c *verbContext, report importer.Report) {
	notes := map[importer.NoteKind]int{}
	for _, note := range report.Notes {
		notes[note.Kind]++
	}
	text := fmt.Sprintf("Permission settings of %s: %d to add, %d made stricter, %d left out",
		report.Source, len(report.Additions), notes[importer.Narrowed], notes[importer.Dropped])
	if failed := notes[importer.Failed]; failed > 0 {
		text += fmt.Sprintf(", %d unreadable", failed)
	}
	c.say("%s.", text)
}

func printContainment(c *verbContext) error {
	view, err := c.view()
	if err != nil {
		return err
	}
	found := doctor.Containment(view)
	c.say("%s", strings.TrimSpace(found.Text+" "+found.Fix))
	return nil
}

// printOwnFigure says how often the user's recent sessions would have been interrupted, in projects that they trust.
func printOwnFigure(c *verbContext) error {
	c.options.ReadOnly, c.options.Trusted = true, new(true)
	ws, err := c.workspace()
	if err != nil {
		return err
	}
	cwd, err := c.workDir()
	if err != nil {
		return err
	}
	report, err := replay.Run(&check.Checker{Workspace: ws, Engine: policy.New(ws), Cwd: cwd}, replay.Options{
		Since: time.Now().AddDate(0, 0, -figureDays), NewestBytes: figureBytes, FiguresOnly: true,
		Progress: os.Stderr, Terminal: isTerminal(os.Stderr),
	})
	if errors.Is(err, replay.ErrNoCalls) {
		c.say("No session of the last %d days was found. After your next one, `gatepost replay` counts its prompts.", figureDays)
		return nil
	} else if err != nil {
		return err
	}
	c.say("Your recent sessions (%s) would have had at most %.1f prompts for each 100 calls, with their projects trusted and answers remembered. `gatepost replay` says why.",
		display.Count(report.Calls, "call"), report.PromptsPer100)
	return nil
}

package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gatepost/policy"
	"gatepost/workspace/importer"
	"gatepost/workspace/settings"
)

type importFlags struct {
	file                string
	yes, dryRun, asJSON bool
}

func importCommand() *cobra.Command {
	var f importFlags
	cmd := &cobra.Command{
		Use:   "import [SOURCE...]",
		Short: "Import permission settings from other tools",
		Long: `Show what other tools' permission settings come to in Gatepost, then offer to save that.
No rule becomes looser than it was there, and no mode is imported; what is narrowed or dropped is listed.
Your own files apply everywhere, and the current project's apply to it alone.

Sources: ` + strings.Join(importer.Names(), ", ") + `.
By default, all that are found. "ignore" reads ` + strings.Join(importer.IgnoreFiles(), ", ") + `.
The status is 1 if a file could not be read.`,
		Example: "  gatepost import\n  gatepost import claude ignore --yes\n  gatepost import mendcode --file bundle.json --dry-run",
		RunE:    withContext(f.run),
	}
	cmd.Flags().StringVar(&f.file, "file", "", "read this file in place of the source's usual ones")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "save without asking")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "only show the preview")
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print the preview as JSON")
	return cmd
}

func (f *importFlags) run(c *verbContext, sources []string) error {
	opts, err := f.options(c)
	if err != nil {
		return err
	}
	plan, err := importer.Prepare(opts, sources)
	if err != nil {
		return err
	}
	if f.asJSON {
		if err := c.printIndentedJSON(plan); err != nil {
			return err
		}
		c.stdout = c.stderr // nothing may follow the JSON
	} else {
		for _, report := range plan.Reports {
			printImportReport(c, report)
		}
	}
	switch {
	case len(plan.Reports) == 0 && len(sources) > 0:
		return errors.New("found no settings of " + strings.Join(sources, " or ") + "; name the file with --file")
	case plan.Empty():
		c.say("Nothing to import.")
	case f.dryRun:
		c.say("Nothing is saved.")
	default:
		if err := f.offerToSave(c, plan, c.shortPath(opts.SettingsFile)); err != nil {
			return err
		}
	}
	if plan.Failed() {
		return exitCode(1)
	}
	return nil
}

func (f *importFlags) options(c *verbContext) (importer.Options, error) {
	view, err := c.viewOf(nil)
	if err != nil {
		return importer.Options{}, err
	}
	ws, err := c.workspace()
	if err != nil {
		return importer.Options{}, err
	}
	engine, err := c.engine()
	if err != nil {
		return importer.Options{}, err
	}
	opts := importer.Options{
		Dirs:         c.dirs,
		Root:         projectRoot(view),
		Trusted:      view.Trusted,
		SettingsFile: ws.SettingsFile(),
		Redact:       hideSecretWords(view),
		Useless:      func(rule settings.Rule) string { return engine.Useless(view, rule) },
		Subsumes:     policy.Subsumes,
	}
	if f.file != "" {
		opts.File, err = filepath.Abs(f.file)
	}
	return opts, err
}

// offerToSave saves the plan if the user agrees. target names their settings file.
func (f *importFlags) offerToSave(c *verbContext, plan *importer.Plan, target string) error {
	if err := c.refuseAgent(); err != nil {
		return err
	}
	if !f.yes && !c.agreed("Save to "+target+"?", "Nothing is saved.") {
		return nil
	}
	var sources []string
	for _, report := range plan.Reports {
		if len(report.Additions) > 0 {
			sources = append(sources, report.Source)
		}
	}
	if _, err := c.saveSettings(settings.All(plan.Changes()...), "import from "+strings.Join(sources, ", ")); err != nil {
		return fmt.Errorf("nothing is saved: %w", err)
	}
	c.printf("Saved to %s.\n", target)
	return nil
}

func printImportReport(c *verbContext, report importer.Report) {
	files := make([]string, len(report.Files))
	for i, path := range report.Files {
		files[i] = c.shortPath(path)
	}
	c.printf("%s: %s\n", report.Source, strings.Join(files, ", "))
	lastHeading := ""
	line := func(heading, text string) {
		if heading != lastHeading {
			c.printf("  %s:\n", heading)
		}
		lastHeading = heading
		c.say("    %s", text)
	}
	for _, a := range report.Additions {
		heading := "Adds for every project"
		if a.Root != "" {
			heading = "Adds for " + c.shortPath(a.Root)
		}
		switch a.Key {
		case "rules":
			line(heading, a.Text)
		case "permission":
			line(heading+", where the last match wins", a.Text)
		default:
			line(heading, a.Key+": "+a.Text)
		}
	}
	headings := map[importer.NoteKind]string{importer.Narrowed: "Made stricter", importer.Dropped: "Left out", importer.Failed: "Cannot be read"}
	for _, n := range report.Notes {
		var parts []string
		if n.Entry == "" || n.Kind == importer.Failed {
			parts = append(parts, c.shortPath(n.File))
		}
		parts = append(parts, n.Entry, n.Why)
		parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
		line(headings[n.Kind], strings.Join(parts, ": "))
	}
	c.printf("\n")
}

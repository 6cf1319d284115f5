package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"gatepost/policy"
	"gatepost/policy/redact"
	"gatepost/workspace/display"
	"gatepost/workspace/importer"
	"gatepost/workspace/settings"
	"gatepost/workspace/state"
)

func importCommand() *cobra.Command {
	var (
		file                string
		yes, dryRun, asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "import [SOURCE...]",
		Short: "Import permission settings from other tools",
		Long: `Show what other tools' permission settings come to in Gatepost, then offer to save that.
No rule becomes looser than it was there, and no mode is imported; what is narrowed or dropped is listed.
Your own files apply everywhere, and the current project's apply to it alone.

Sources: claude, codex, gemini, opencode, mendcode, packetcode, mew, vixl, and
ignore (.cursorignore, .geminiignore, .aiignore). By default, all that are found.
The status is 1 if a file could not be read.`,
		Example: "  gatepost import\n  gatepost import claude ignore --yes\n  gatepost import mendcode --file bundle.json --dry-run",
		RunE: func(cmd *cobra.Command, args []string) error {
			f, err := locate()
			if err != nil {
				return err
			}
			plan, err := f.planImport(args, file)
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			if asJSON {
				if err := printResourceJSON(out, plan); err != nil {
					return err
				}
				out = cmd.ErrOrStderr()
			} else {
				f.printPlan(out, plan)
			}
			target := f.short(f.ws.SettingsFile())
			switch {
			case len(plan.Reports) == 0 && len(args) > 0:
				return errors.New("found no settings of " + strings.Join(args, " or ") + "; name the file with --file")
			case plan.Empty():
				fmt.Fprintln(out, "Nothing to import.")
			case dryRun:
				fmt.Fprintln(out, "Nothing is saved.")
			default:
				if err := state.RefuseAgent(f.view.Dirs); err != nil {
					return err
				} else if !yes && !agreed(cmd, "Save to "+target+"?", "Nothing is saved.") {
					break
				} else if err := plan.Save(f.vet); err != nil {
					return err
				}
				fmt.Fprintf(out, "Saved to %s.\n", target)
			}
			if plan.Failed() {
				return exitCode(1)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&file, "file", "", "read this file in place of the source's usual ones")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "save without asking")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only show the preview")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the preview as JSON")
	return cmd
}

// vet refuses a change to the user's settings that would give them a problem.
func (f *folder) vet(before, after string) error {
	return f.ws.Vet(f.ws.SettingsFile(), before, after, policy.Problems)
}

func (f *folder) planImport(sources []string, file string) (plan *importer.Plan, err error) {
	engine := policy.New(f.ws)
	opts := importer.Options{
		Dirs: f.view.Dirs, Trusted: f.view.Trusted, SettingsFile: f.ws.SettingsFile(),
		Redact:   redact.New(f.view.Settings.Secrets.Words, nil).String,
		Useless:  func(rule settings.Rule) string { return engine.Useless(f.view, rule) },
		Subsumes: policy.Subsumes,
	}
	if len(f.view.Roots) > 0 {
		opts.Root = f.view.Root
	}
	if file != "" {
		opts.File, err = filepath.Abs(file)
		if err != nil {
			return nil, err
		}
	}
	return importer.Prepare(opts, sources)
}

func (f *folder) printPlan(w io.Writer, plan *importer.Plan) {
	for _, report := range plan.Reports {
		files := make([]string, len(report.Files))
		for i, file := range report.Files {
			files[i] = f.short(file)
		}
		fmt.Fprintf(w, "%s: %s\n", report.Source, strings.Join(files, ", "))
		last := ""
		line := func(heading, text string) {
			if heading != last {
				fmt.Fprintf(w, "  %s:\n", heading)
			}
			last = heading
			fmt.Fprintln(w, "   ", display.Visible(text))
		}
		for _, a := range report.Additions {
			heading := "Adds for every project"
			if a.Root != "" {
				heading = "Adds for " + f.short(a.Root)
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
			subject := []string{f.short(n.File), n.Entry, n.Why}
			if n.Entry != "" && n.Kind != importer.Failed {
				subject[0] = ""
			}
			line(headings[n.Kind], strings.Join(slices.DeleteFunc(subject, func(s string) bool { return s == "" }), ": "))
		}
		fmt.Fprintln(w)
	}
}

// agreed asks a question on the terminal. Without one, the answer is no.
func agreed(cmd *cobra.Command, question, otherwise string) bool {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Fprintln(cmd.ErrOrStderr(), otherwise, "Add --yes, or run this in a terminal.")
		return false
	}
	fmt.Fprint(cmd.ErrOrStderr(), question, " [y/N] ")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	answer = strings.ToLower(strings.TrimSpace(answer))
	if answer == "y" || answer == "yes" {
		return true
	}
	fmt.Fprintln(cmd.ErrOrStderr(), otherwise)
	return false
}

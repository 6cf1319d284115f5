package main

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"gatepost/policy"
	"gatepost/policy/redact"
	"gatepost/workspace"
	"gatepost/workspace/display"
	"gatepost/workspace/settings"
)

func configCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "config",
		Short:   "Read and change settings",
		Example: "  gatepost config show\n  gatepost config set defaultPermission ask",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	show := &cobra.Command{
		Use:     "show [KEY]",
		Short:   "Print the settings in force, each with its source",
		Long:    "Secrets are hidden. Problems in the files go to the standard error.",
		Example: "  gatepost config show\n  gatepost config show permission --json",
		Args:    cobra.MaximumNArgs(1),
		RunE:    runConfigShow,
	}
	show.Flags().Bool("json", false, "print JSON")
	get := &cobra.Command{
		Use:     "get KEY",
		Short:   "Print the value in force for one key",
		Long:    "A list prints one item a line, and a group or table one key a line. The status is 1 if the key has no value.",
		Example: "  gatepost config get defaultPermission\n  gatepost config get sandbox",
		Args:    cobra.ExactArgs(1),
		RunE:    runConfigGet,
	}
	set := &cobra.Command{
		Use:   "set KEY VALUE...",
		Short: "Change one key in your settings file",
		Long:  "A list takes several values. A value that starts with [ or { is JSON. Comments in the file are kept.",
		Example: `  gatepost config set defaultPermission ask
  gatepost config set --add presets git-local
  gatepost config set 'permission.bash.git push *' ask
  gatepost config set --project sandbox.mode workspace-write`,
		Args: cobra.MinimumNArgs(2),
		RunE: runConfigSet,
	}
	set.Flags().Bool("add", false, "add to the list instead of replacing it")
	unset := &cobra.Command{
		Use:     "unset KEY",
		Short:   "Remove one key from your settings file",
		Example: "  gatepost config unset defaultPermission\n  gatepost config unset --project sandbox",
		Args:    cobra.ExactArgs(1),
		RunE:    runConfigUnset,
	}
	for _, sub := range []*cobra.Command{show, get, set, unset} {
		sub.Flags().String("root", "", "the project's `folder` (default: the enclosing repository)")
		sub.Flags().String("settings", "", "a `file` that stands in for your settings")
		if sub == set || sub == unset {
			sub.Flags().Bool("project", false, "for this project only; it is still saved in your own file")
		}
	}
	cmd.AddCommand(show, get, set, unset, proposeCommand(), &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of settings files",
		Example: "  gatepost config schema >settings.schema.json",
		Args:    cobra.NoArgs,
		Run:     func(cmd *cobra.Command, _ []string) { fmt.Fprint(cmd.OutOrStdout(), settings.Schema) },
	})
	return cmd
}

// inForce lists the settings under the key that args name, or all of them.
func inForce(cmd *cobra.Command, args []string) (*workspace.View, []settings.Setting, error) {
	key := ""
	if len(args) > 0 {
		key = args[0]
		if _, _, err := settings.ParsePath(key); err != nil {
			return nil, nil, err
		}
	}
	ws, err := openSettings(cmd, false)
	if err != nil {
		return nil, nil, err
	}
	v := ws.At("")
	return v, v.Settings.Show(key, redact.New(v.Settings.Secrets.Words, nil).String), nil
}

func runConfigShow(cmd *cobra.Command, args []string) error {
	v, rows, err := inForce(cmd, args)
	if err != nil {
		return err
	}
	reportProblems(cmd, v.Settings)
	for _, p := range v.Settings.Pending {
		fmt.Fprintln(cmd.ErrOrStderr(), display.Visible(p.File)+": what it loosens is not in force; review it with `gatepost trust accept`")
	}
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		data, err := json.Marshal(map[string]any{"root": v.Root, "trusted": v.Trusted, "settings": rows},
			json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
		fmt.Fprintf(cmd.OutOrStdout(), "%s\n", data)
		return err
	}
	if len(args) == 0 && !v.Trusted {
		sayLine(cmd, "%s is not trusted, so its own settings can only tighten.", v.Root)
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, row := range rows {
		source := row.Source
		if row.File != "" {
			source = fmt.Sprintf("%s %s:%d", source, row.File, row.Line)
		}
		fmt.Fprintf(table, "%s\t%s\n", display.Visible(source), display.Visible(row.Key+" = "+string(row.Value)))
	}
	return table.Flush()
}

func runConfigGet(cmd *cobra.Command, args []string) error {
	v, rows, err := inForce(cmd, args)
	if err != nil {
		return err
	}
	reportProblems(cmd, v.Settings)
	for _, row := range rows {
		value := string(row.Value)
		if row.Value.Kind() == '"' {
			_ = json.Unmarshal(row.Value, &value)
		}
		if row.Key != args[0] {
			value = row.Key + " = " + string(row.Value)
		}
		sayLine(cmd, "%s", value)
	}
	if len(rows) == 0 {
		return exitCode(1)
	}
	return nil
}

func runConfigSet(cmd *cobra.Command, args []string) error {
	add, _ := cmd.Flags().GetBool("add")
	return changeConfig(cmd, args[0], "Saved %s in %s", func(setting string, path []string) (settings.Change, error) {
		return settings.Typed(setting, path, args[1:], add)
	})
}

func runConfigUnset(cmd *cobra.Command, args []string) error {
	return changeConfig(cmd, args[0], "Removed %s from %s", func(_ string, path []string) (settings.Change, error) {
		return settings.Unset(path), nil
	})
}

func changeConfig(cmd *cobra.Command, key, done string, build func(setting string, path []string) (settings.Change, error)) error {
	ws, err := openSettings(cmd, true)
	if err != nil {
		return err
	}
	path, setting, err := settings.ParsePath(key)
	if err != nil && cmd.Name() != "unset" {
		return err
	} else if err != nil {
		path = strings.Split(key, ".") // a misspelt key can be removed too
	}
	if project, _ := cmd.Flags().GetBool("project"); project {
		path = settings.In(ws.At("").Root, path...)
	}
	change, err := build(setting, path)
	if err != nil {
		return err
	}
	file := ws.SettingsFile()
	if err := settings.Edit(file, settings.Vetted(change, func(before, after string) error {
		return ws.Vet(file, before, after, policy.Problems)
	})); err != nil {
		return err
	}
	ws.Invalidate()
	ws.At("") // keeps the new text as the last good version
	sayLine(cmd, done, key, file)
	return nil
}

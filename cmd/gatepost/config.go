package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"gatepost/policy"
	"gatepost/rpc/control"
	"gatepost/rpc/gate"
	"gatepost/rpc/socket"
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
		RunE:    withContext(runConfigShow),
	}
	show.Flags().Bool("json", false, "print JSON")
	get := &cobra.Command{
		Use:     "get KEY",
		Short:   "Print the value in force for one key",
		Long:    "A list prints one item a line, and a group or table one key a line. The status is 1 if the key has no value.",
		Example: "  gatepost config get defaultPermission\n  gatepost config get sandbox",
		Args:    cobra.ExactArgs(1),
		RunE:    withContext(runConfigGet),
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
		RunE: withContext(runConfigSet),
	}
	set.Flags().Bool("add", false, "add to the list instead of replacing it")
	unset := &cobra.Command{
		Use:     "unset KEY",
		Short:   "Remove one key from your settings file",
		Example: "  gatepost config unset defaultPermission\n  gatepost config unset --project sandbox",
		Args:    cobra.ExactArgs(1),
		RunE:    withContext(runConfigUnset),
	}
	for _, sub := range []*cobra.Command{show, get, set, unset} {
		sub.Flags().String("root", "", "the project's `folder` (default: the enclosing repository)")
		sub.Flags().String("settings", "", "a `file` that stands in for your settings")
		if sub == set || sub == unset {
			sub.Flags().Bool("project", false, "for this project only; it is still saved in your own file")
		}
	}
	cmd.AddCommand(show, get, set, unset, configProposeCommand(), &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of settings files",
		Example: "  gatepost config schema >settings.schema.json",
		Args:    cobra.NoArgs,
		Run:     func(*cobra.Command, []string) { fmt.Print(settings.Schema) },
	})
	return cmd
}

// settingsInForce lists the settings under the key that args name, or all of them.
func settingsInForce(c *verbContext, args []string) (*workspace.View, []settings.Setting, error) {
	key := ""
	if len(args) > 0 {
		key = args[0]
		if _, _, err := settings.ParsePath(key); err != nil {
			return nil, nil, err
		}
	}
	c.useSettingsFlags()
	c.options.ReadOnly = true
	view, err := c.view()
	if err != nil {
		return nil, nil, err
	}
	return view, view.Settings.Show(key, hideSecretWords(view)), nil
}

func runConfigShow(c *verbContext, args []string) error {
	view, rows, err := settingsInForce(c, args)
	if err != nil {
		return err
	}
	c.warnOfSettings(view.Settings)
	for _, p := range view.Settings.Pending {
		c.warn(p.File + ": what it loosens is not in force; review it with `gatepost trust accept`")
	}
	if asJSON, _ := c.cmd.Flags().GetBool("json"); asJSON {
		return c.printJSON(map[string]any{"root": view.Root, "trusted": view.Trusted, "settings": rows}, json.Deterministic(true))
	}
	if len(args) == 0 && !view.Trusted {
		c.say("%s is not trusted, so its own settings can only tighten.", view.Root)
	}
	table := c.table()
	for _, row := range rows {
		source := row.Source
		if row.File != "" {
			source = fmt.Sprintf("%s %s:%d", source, row.File, row.Line)
		}
		fmt.Fprintf(table, "%s\t%s\n", display.Visible(source), display.Visible(row.Key+" = "+string(row.Value)))
	}
	return table.Flush()
}

func runConfigGet(c *verbContext, args []string) error {
	view, rows, err := settingsInForce(c, args)
	if err != nil {
		return err
	}
	c.warnOfSettings(view.Settings)
	for _, row := range rows {
		value := string(row.Value)
		if row.Value.Kind() == '"' {
			_ = json.Unmarshal(row.Value, &value)
		}
		if row.Key != args[0] {
			value = row.Key + " = " + string(row.Value)
		}
		c.say("%s", value)
	}
	if len(rows) == 0 {
		return exitCode(1)
	}
	return nil
}

func runConfigSet(c *verbContext, args []string) error {
	key := args[0]
	scope, err := openConfigScope(c)
	if err != nil {
		return err
	}
	path, setting, err := settings.ParsePath(key)
	if err != nil {
		return err
	}
	add, _ := c.cmd.Flags().GetBool("add")
	change, err := settings.Typed(setting, settings.In(scope, path...), args[1:], add)
	if err != nil {
		return err
	}
	saved, err := c.saveSettings(change, "set "+key)
	if err != nil {
		return err
	}
	c.say("Saved %s in %s", key, saved)
	return nil
}

func runConfigUnset(c *verbContext, args []string) error {
	key := args[0]
	scope, err := openConfigScope(c)
	if err != nil {
		return err
	}
	path, _, err := settings.ParsePath(key)
	if err != nil {
		path = strings.Split(key, ".") // a misspelt key can be removed too
	}
	saved, err := c.saveSettings(settings.Unset(settings.In(scope, path...)), "unset "+key)
	if err != nil {
		return err
	}
	c.say("Removed %s from %s", key, saved)
	return nil
}

// openConfigScope opens the user's settings for a change. It returns the root
// that --project limits the change to, or "" for every project.
func openConfigScope(c *verbContext) (string, error) {
	if err := c.refuseAgent(); err != nil {
		return "", err
	}
	c.useSettingsFlags()
	view, err := c.view()
	if err != nil {
		return "", err
	}
	if project, _ := c.cmd.Flags().GetBool("project"); project {
		return view.Root, nil
	}
	return "", nil
}

func configProposeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "propose PATCH --reason TEXT",
		Short: "Ask the user to change their settings (for agents)",
		Long: `Show the user a change to their settings, which is saved only if they choose Apply.
PATCH is a JSON object, or - to read one: each key, which may be dotted, gets
that whole value, and null removes it. With no editor open, the change is only printed.`,
		Example: `  gatepost config propose '{"presets": ["git-local"]}' --reason "Every commit asks"`,
		Args:    cobra.ExactArgs(1),
		RunE:    withContext(runConfigPropose),
	}
	cmd.Flags().String("reason", "", "why the change is needed, for the user")
	_ = cmd.MarkFlagRequired("reason")
	return cmd
}

func runConfigPropose(c *verbContext, args []string) error {
	dir, err := c.workDir()
	if err != nil {
		return err
	}
	reason, _ := c.cmd.Flags().GetString("reason")
	proposal := &gate.Proposal{Caller: gate.Caller{Cwd: dir}, Patch: args[0], Reason: reason}
	if args[0] == "-" {
		patch, err := io.ReadAll(io.LimitReader(c.cmd.InOrStdin(), policy.MaxCommand+1))
		if err != nil {
			return err
		}
		if len(patch) > policy.MaxCommand {
			return errors.New("the patch is larger than the limit of 1 MiB")
		}
		proposal.Patch = string(patch)
	}
	ctx, stop := signal.NotifyContext(c.cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	answer, err := gate.Answer{}, socket.ErrNoWindow
	if !control.Headless() {
		answer, err = socket.Propose(ctx, c.dirs, proposal)
	}
	if errors.Is(err, socket.ErrNoWindow) {
		answer = gate.New(c.control(), nil).Propose(ctx, proposal)
	} else if err != nil {
		return err
	}
	c.printf("%s\n", display.VisibleLines(answer.Reason))
	if answer.Decision.Decision != policy.Allow {
		return exitCode(1)
	}
	return nil
}

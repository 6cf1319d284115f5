package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"gatepost/policy/redact"
	"gatepost/workspace/agent"
	"gatepost/workspace/display"
	"gatepost/workspace/state"
)

func mcpCommand() *cobra.Command {
	cmd := listServersCommand()
	cmd.Use, cmd.Short = "mcp", "List, trust and revoke MCP servers"
	cmd.Example = "  gatepost mcp\n  gatepost mcp trust github\n  gatepost mcp trust --scope never scraper\n  gatepost mcp revoke github"
	cmd.AddCommand(listServersCommand(), trustServerCommand(), revokeServerCommand())
	return cmd
}

func (f *folder) place(name string) agent.Place {
	return agent.Place{Dirs: f.view.Dirs, Agent: name, Top: f.view.Top, Dir: f.dir}
}

func (f *folder) summary(server agent.Server) string {
	return display.Visible(redact.New(f.view.Settings.Secrets.Words, nil).String(server.Summary))
}

func listServersCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the MCP servers that agents have here, with your answer about each",
		Example: "  gatepost mcp list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			f, err := locate()
			if err != nil {
				return err
			}
			answers, err := state.ServerAnswers(f.view.Dirs)
			if err != nil {
				return err
			}
			var rows, listed []string
			for _, agentName := range agent.MCPAgents() {
				for _, name := range agent.ServerNames(f.place(agentName)) {
					server := agent.FindServer(f.place(agentName), name)
					standing, err := state.ServerStanding(f.view.Dirs, f.view.Root, server)
					if err != nil {
						return err
					}
					listed = append(listed, name)
					rows = append(rows, strings.Join([]string{display.Visible(name), agentName, string(cmp.Or(standing, "asks")), f.summary(server)}, "\t"))
				}
			}
			for _, answer := range answers {
				if !slices.Contains(listed, answer.Server) && (answer.Root == "" || answer.Root == f.view.Root) {
					rows = append(rows, display.Visible(answer.Server)+"\t-\t"+string(answer.Scope)+"\tin no configuration file here")
				}
			}
			slices.Sort(rows)
			if len(rows) == 0 {
				fmt.Fprintln(cmd.ErrOrStderr(), "No agent has an MCP server here.")
				return nil
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "SERVER\tAGENT\tTRUST\tRUNS\n"+strings.Join(slices.Compact(rows), "\n"))
			return table.Flush()
		},
	}
}

// locateForUser is locate for a command that an agent may not run.
func locateForUser() (*folder, error) {
	f, err := locate()
	if err != nil {
		return nil, err
	}
	return f, state.RefuseAgent(f.view.Dirs)
}

func trustServerCommand() *cobra.Command {
	var scope, only string
	cmd := &cobra.Command{
		Use:     "trust SERVER",
		Short:   "Trust an MCP server as it is defined now, or refuse it for good",
		Example: "  gatepost mcp trust github\n  gatepost mcp trust --scope always --agent codex docs\n  gatepost mcp trust --scope never scraper",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			f, err := locateForUser()
			if err != nil {
				return err
			}
			server, err := agent.PickServer(f.place(only), args[0], state.ServerScope(scope) == state.ServerNever)
			if err != nil {
				return err
			}
			if standing, _ := state.ServerStanding(f.view.Dirs, f.view.Root, server); standing == state.ServerNever && state.ServerScope(scope) != state.ServerNever {
				return fmt.Errorf("you answered never for %q; lift that first with `gatepost mcp revoke`", args[0])
			} else if err := state.RememberServer(f.view.Dirs, f.view.Root, server, state.ServerScope(scope)); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Saved %s for %s: %s\n", scope, display.Visible(server.Name), f.summary(server))
			return nil
		},
	}
	cmd.Flags().StringVar(&scope, "scope", string(state.ServerInWorkspace), "workspace, always or never")
	cmd.Flags().StringVar(&only, "agent", "", "the agent whose definition is meant, where they differ")
	return cmd
}

func revokeServerCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "revoke SERVER",
		Short:   "Forget every answer about an MCP server, so that it asks again",
		Example: "  gatepost mcp revoke github",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			f, err := locateForUser()
			if err != nil {
				return err
			}
			if removed, err := state.ForgetServer(f.view.Dirs, args[0]); err != nil {
				return err
			} else if removed == 0 {
				return fmt.Errorf("no answer is stored for %q; `gatepost mcp` lists them", args[0])
			}
			fmt.Fprintln(cmd.OutOrStdout(), display.Visible(args[0]), "will ask again.")
			return nil
		},
	}
}

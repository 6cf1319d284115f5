package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gatepost/workspace"
	"gatepost/workspace/agent"
	"gatepost/workspace/display"
	"gatepost/workspace/state"
)

func mcpCommand() *cobra.Command {
	cmd := listServersCommand()
	cmd.Use = "mcp"
	cmd.Short = "List, trust and revoke MCP servers"
	cmd.Example = "  gatepost mcp\n  gatepost mcp trust github\n  gatepost mcp trust --scope never scraper\n  gatepost mcp revoke github"
	cmd.AddCommand(listServersCommand(), trustServerCommand(), revokeServerCommand())
	return cmd
}

// serverPlace says where an agent's MCP servers are looked up; an empty name means any agent's.
func serverPlace(c *verbContext, view *workspace.View, name string) agent.Place {
	return agent.Place{Dirs: c.dirs, Agent: name, Top: view.Top, Dir: c.dir}
}

func serverSummary(view *workspace.View, server agent.Server) string {
	return display.Visible(hideSecretWords(view)(server.Summary))
}

func listServersCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the MCP servers that agents have here, with your answer about each",
		Example: "  gatepost mcp list",
		Args:    cobra.NoArgs,
		RunE: withContext(func(c *verbContext, _ []string) error {
			view, err := c.viewOf(nil)
			if err != nil {
				return err
			}
			answers, err := state.ServerAnswers(c.dirs)
			if err != nil {
				return err
			}
			var rows, listed []string
			for _, agentName := range agent.MCPAgents() {
				for _, name := range agent.ServerNames(serverPlace(c, view, agentName)) {
					server := agent.FindServer(serverPlace(c, view, agentName), name)
					standing, err := state.ServerStanding(c.dirs, view.Root, server)
					if err != nil {
						return err
					}
					listed = append(listed, name)
					rows = append(rows, strings.Join([]string{display.Visible(name), agentName, string(cmp.Or(standing, "asks")), serverSummary(view, server)}, "\t"))
				}
			}
			for _, answer := range answers {
				if !slices.Contains(listed, answer.Server) && (answer.Root == "" || answer.Root == view.Root) {
					rows = append(rows, display.Visible(answer.Server)+"\t-\t"+string(answer.Scope)+"\tin no configuration file here")
				}
			}
			slices.Sort(rows)
			if len(rows) == 0 {
				c.warn("No agent has an MCP server here.")
				return nil
			}
			table := c.table()
			fmt.Fprintln(table, "SERVER\tAGENT\tTRUST\tRUNS\n"+strings.Join(slices.Compact(rows), "\n"))
			return table.Flush()
		}),
	}
}

func trustServerCommand() *cobra.Command {
	var scope, agentName string
	cmd := &cobra.Command{
		Use:     "trust SERVER",
		Short:   "Trust an MCP server as it is defined now, or refuse it for good",
		Example: "  gatepost mcp trust github\n  gatepost mcp trust --scope always --agent claude docs\n  gatepost mcp trust --scope never scraper",
		Args:    cobra.ExactArgs(1),
		RunE: withContext(func(c *verbContext, args []string) error {
			if err := c.refuseAgent(); err != nil {
				return err
			}
			view, err := c.viewOf(nil)
			if err != nil {
				return err
			}
			refusing := state.ServerScope(scope) == state.ServerNever
			server, err := agent.PickServer(serverPlace(c, view, agentName), args[0], refusing)
			if err != nil {
				return err
			}
			if standing, _ := state.ServerStanding(c.dirs, view.Root, server); standing == state.ServerNever && !refusing {
				return fmt.Errorf("you answered never for %q; lift that first with `gatepost mcp revoke`", args[0])
			}
			if err := state.RememberServer(c.dirs, view.Root, server, state.ServerScope(scope)); err != nil {
				return err
			}
			c.printf("Saved %s for %s: %s\n", scope, display.Visible(server.Name), serverSummary(view, server))
			return nil
		}),
	}
	cmd.Flags().StringVar(&scope, "scope", string(state.ServerInWorkspace), "workspace, always or never")
	cmd.Flags().StringVar(&agentName, "agent", "", "the agent whose definition is meant, where they differ")
	return cmd
}

func revokeServerCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "revoke SERVER",
		Short:   "Forget every answer about an MCP server, so that it asks again",
		Example: "  gatepost mcp revoke github",
		Args:    cobra.ExactArgs(1),
		RunE: withContext(func(c *verbContext, args []string) error {
			if err := c.refuseAgent(); err != nil {
				return err
			}
			removed, err := state.ForgetServer(c.dirs, args[0])
			if err != nil {
				return err
			}
			if removed == 0 {
				return fmt.Errorf("no answer is stored for %q; `gatepost mcp` lists them", args[0])
			}
			c.say("%s will ask again.", args[0])
			return nil
		}),
	}
}

package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"gatepost/policy/redact"
	"gatepost/rpc/authority"
	"gatepost/rpc/wire"
	"gatepost/workspace/mcp"
)

func mcpCommand() *cobra.Command {
	cmd := listServersCommand()
	cmd.Use, cmd.Short = "mcp", "List, trust and revoke MCP servers"
	cmd.Example = "  gatepost mcp\n  gatepost mcp trust github\n  gatepost mcp trust --scope never scraper\n  gatepost mcp revoke github"
	cmd.AddCommand(listServersCommand(), trustServerCommand(), revokeServerCommand())
	return cmd
}

func (f *folder) place(agent string) mcp.Place {
	return mcp.Place{Dirs: f.view.Dirs, Agent: agent, Top: f.view.Top, Dir: f.dir}
}

func (f *folder) summary(server mcp.Server) string {
	return wire.Visible(redact.New(f.view.Settings.Secrets.Words, nil).String(server.Summary))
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
			answers, err := mcp.Answers(f.view.Dirs)
			if err != nil {
				return err
			}
			var rows, listed []string
			for _, agent := range mcp.Agents() {
				for _, name := range mcp.Names(f.place(agent)) {
					server := mcp.Find(f.place(agent), name)
					standing, err := mcp.Standing(f.view.Dirs, f.view.Root, server)
					if err != nil {
						return err
					}
					listed = append(listed, name)
					rows = append(rows, strings.Join([]string{wire.Visible(name), agent, string(cmp.Or(standing, "asks")), f.summary(server)}, "\t"))
				}
			}
			for _, answer := range answers {
				if !slices.Contains(listed, answer.Server) && (answer.Root == "" || answer.Root == f.view.Root) {
					rows = append(rows, wire.Visible(answer.Server)+"\t-\t"+string(answer.Scope)+"\tin no configuration file here")
				}
			}
			if slices.Sort(rows); len(rows) == 0 {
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
	return f, authority.RefuseAgent(f.view.Dirs)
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
			server, err := mcp.Pick(f.place(only), args[0], mcp.Scope(scope) == mcp.Never)
			if err != nil {
				return err
			}
			if standing, _ := mcp.Standing(f.view.Dirs, f.view.Root, server); standing == mcp.Never && mcp.Scope(scope) != mcp.Never {
				return fmt.Errorf("you answered never for %q; lift that first with `gatepost mcp revoke`", args[0])
			} else if err := mcp.Remember(f.view.Dirs, f.view.Root, server, mcp.Scope(scope)); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Saved %s for %s: %s\n", scope, wire.Visible(server.Name), f.summary(server))
			return nil
		},
	}
	cmd.Flags().StringVar(&scope, "scope", string(mcp.Workspace), "workspace, always or never")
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
			if removed, err := mcp.Forget(f.view.Dirs, args[0]); err != nil {
				return err
			} else if removed == 0 {
				return fmt.Errorf("no answer is stored for %q; `gatepost mcp` lists them", args[0])
			}
			fmt.Fprintln(cmd.OutOrStdout(), wire.Visible(args[0]), "will ask again.")
			return nil
		},
	}
}

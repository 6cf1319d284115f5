package control

import (
	"fmt"
	"slices"

	"gatepost/policy"
	"gatepost/rpc/approval"
	"gatepost/rpc/wire"
	"gatepost/workspace/agent"
	"gatepost/workspace/display"
	"gatepost/workspace/state"
)

// maxGrantsShown is how many of a session's grants are listed.
const maxGrantsShown = 100

// Grant adds grants to the session, which may settle other pending approvals.
func (s *Session) Grant(offered []policy.Grant, turn string) error {
	var grants []state.Grant
	for _, offer := range offered {
		grant := state.Grant{Permit: offer, ID: approval.NewID()[:8], Time: s.control.Now(), Turn: turn}
		if s.control.opts.OwnsGrants {
			grant.Owner = s.control.Process()
		}
		grants = append(grants, grant)
	}
	offeredAgain := func(old *state.Grant) bool {
		return slices.ContainsFunc(offered, func(g policy.Grant) bool { return g.Kind == old.Kind && g.Value == old.Value })
	}
	var replaced []state.Grant
	err := s.Update(func(stored *state.Session) {
		stored.Grants, replaced = without(stored.Grants, offeredAgain)
		stored.Grants = append(stored.Grants, grants...)
	})
	if err != nil {
		return err
	}
	s.LogRevoked(replaced, byReplaced)
	for _, grant := range grants {
		s.Log(state.Record{Event: state.EventGranted, By: ByUser, ID: grant.ID, Subject: grant.Covers, Owner: grant.Owner, Fingerprint: grant.Value})
	}
	s.control.Reloaded()
	return nil
}

// GrantsInForce returns what the session's grants allow in a turn.
func (s *Session) GrantsInForce(turn string) []policy.Grant {
	var inForce []policy.Grant
	for _, grant := range s.State.Grants {
		if s.View.Settings.GrantScope == "turn" && grant.Turn != turn {
			continue
		}
		ours := s.control.opts.OwnsGrants && grant.Owner == s.control.Process()
		if ours || grant.Active() {
			inForce = append(inForce, grant.Permit)
		}
	}
	return inForce
}

// RememberServer stores a lasting answer about an MCP server.
func (s *Session) RememberServer(server *agent.Server, scope state.ServerScope) error {
	if err := state.RememberServer(s.control.Dirs, s.View.Root, *server, scope); err != nil {
		return err
	}
	s.Log(state.Record{Event: state.EventServerTrust, By: ByUser, Subject: server.Name, Reason: string(scope), Fingerprint: server.Digest})
	s.control.Reloaded()
	return nil
}

func without(grants []state.Grant, ends func(*state.Grant) bool) (kept, ended []state.Grant) {
	for _, grant := range grants {
		if ends(&grant) {
			ended = append(ended, grant)
		} else {
			kept = append(kept, grant)
		}
	}
	return kept, ended
}

// LogRevoked records that grants have ended, and who or what ended them.
func (s *Session) LogRevoked(grants []state.Grant, by string) {
	for _, grant := range grants {
		s.Log(state.Record{Event: state.EventRevoked, By: by, ID: grant.ID, Subject: grant.Covers})
	}
}

// Grants lists the grants of a session, or with no name those of all Sessions.
func (c *Control) Grants(name string) ([]wire.Item, error) {
	entries, err := c.selected(name)
	items := []wire.Item{}
	for _, e := range entries {
		group := c.sessionLabel(&e)
		if hidden := len(e.Grants) - maxGrantsShown; hidden > 0 {
			items = append(items, wire.Item{Label: fmt.Sprintf("%d older grants are in force but not shown", hidden), Group: group, Session: e.Key})
			e.Grants = e.Grants[hidden:]
		}
		for _, grant := range e.Grants {
			detail := "since " + grant.Time.Local().Format("15:04")
			if !grant.Active() {
				detail = "inactive: the editor that granted it was closed"
			}
			items = append(items, wire.Item{ID: grant.ID, Label: display.Visible(grant.Covers), Detail: detail, Group: group, Session: e.Key, Removable: true})
		}
	}
	return items, err
}

// Revoke ends the grant with an id, or with none every grant, among those that
// Grants lists for name.
func (c *Control) Revoke(name, id string) (wire.Outcome, error) {
	entries, err := c.selected(name)
	if err != nil {
		return wire.Outcome{}, err
	}
	chosen := func(grant *state.Grant) bool { return id == "" || grant.ID == id }
	count := 0
	for _, e := range entries {
		if _, ended := without(e.Grants, chosen); len(ended) == 0 {
			continue
		}
		var ended []state.Grant
		if err := c.Store.Commit(e.Key, func(s *state.Session) error {
			s.Grants, ended = without(s.Grants, chosen)
			return nil
		}); err != nil {
			return wire.Outcome{}, err
		}
		c.stored(&e).LogRevoked(ended, ByUser)
		count += len(ended)
	}
	if id != "" && count == 0 {
		return wire.Outcome{}, fmt.Errorf("there is no grant %q; `gatepost grants` lists them", id)
	}
	return wire.Outcome{Message: "Revoked " + display.Count(count, "grant") + "."}, nil
}

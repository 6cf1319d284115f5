package gate

import (
	"fmt"
	"slices"

	"gatepost/policy"
	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/state"
)

// maxGrantsShown is how many of a session's grants are listed.
const maxGrantsShown = 100

// grant adds grants to the session, which may settle other pending approvals.
func (v *visit) grant(offered []policy.Grant, turn string) error {
	var grants []state.Grant
	for _, offer := range offered {
		grant := state.Grant{Permit: offer, ID: newID()[:8], Time: v.gate.now(), Turn: turn}
		if v.gate.opts.Asker != nil {
			grant.Owner = v.gate.self()
		}
		grants = append(grants, grant)
	}
	var replaced []state.Grant
	err := v.update(func(s *state.Session) {
		s.Grants, replaced = without(s.Grants, func(old *state.Grant) bool {
			return slices.ContainsFunc(offered, func(g policy.Grant) bool { return g.Kind == old.Kind && g.Value == old.Value })
		})
		s.Grants = append(s.Grants, grants...)
	})
	if err != nil {
		return err
	}
	v.logRevoked(replaced, byReplaced)
	for _, grant := range grants {
		v.log(state.Record{Event: state.EventGranted, By: byUser, ID: grant.ID, Subject: grant.Covers, Owner: grant.Owner, Fingerprint: v.clean(grant.Value)})
	}
	v.gate.Reloaded()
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

func (v *visit) logRevoked(grants []state.Grant, by string) {
	for _, grant := range grants {
		v.log(state.Record{Event: state.EventRevoked, By: by, ID: grant.ID, Subject: grant.Covers})
	}
}

// Grants lists the grants of a session, or with no name those of all Sessions.
func (g *Gate) Grants(name string) ([]wire.Item, error) {
	entries, err := g.selected(name)
	items := []wire.Item{}
	for _, e := range entries {
		group := sessionLabel(&e)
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
func (g *Gate) Revoke(name, id string) (wire.Outcome, error) {
	entries, err := g.selected(name)
	if err != nil {
		return wire.Outcome{}, err
	}
	chosen, count := func(grant *state.Grant) bool { return id == "" || grant.ID == id }, 0
	for _, e := range entries {
		if _, ended := without(e.Grants, chosen); len(ended) == 0 {
			continue
		}
		var ended []state.Grant
		if err := g.sessions.Commit(e.Key, func(s *state.Session) error {
			s.Grants, ended = without(s.Grants, chosen)
			return nil
		}); err != nil {
			return wire.Outcome{}, err
		}
		g.about(&e).logRevoked(ended, byUser)
		count += len(ended)
	}
	if id != "" && count == 0 {
		return wire.Outcome{}, fmt.Errorf("there is no grant %q; `gatepost grants` lists them", id)
	}
	return wire.Outcome{Message: "Revoked " + display.Count(count, "grant") + "."}, nil
}

package terminal

import (
	"slices"
	"time"

	"gatepost/rpc/wire"
	"gatepost/workspace/display"
)

// mainMenu leads to everything beyond answering.
func (in *inbox) mainMenu() *menu {
	items := []wire.Item{
		{ID: wire.MethodSetMode, Label: "Mode", Detail: in.status.WindowMode},
		{ID: wire.MethodSessions, Label: "Sessions", Detail: "switch the mode of one"},
		{ID: wire.MethodGrants, Label: "Grants", Detail: "what is allowed for a session"},
		{ID: wire.MethodRules, Label: "Rules", Detail: "every rule in force"},
		{ID: wire.MethodLog, Label: "Log", Detail: "the latest decisions"},
		{ID: wire.MethodStatus, Label: "Problems", Detail: "with hooks, settings, instructions and skills"},
		{ID: wire.MethodReviewTrust, Label: "Trust", Detail: "trust this folder, or stop trusting it"},
		{ID: wire.MethodReviewSettings, Label: "Project settings", Detail: "review what they would loosen"},
		{ID: wire.MethodRetry, Label: "Retry", Detail: "let the last denied call run once"},
		{ID: wire.MethodChanges, Label: "Changes", Detail: "review and undo what agents did"},
	}
	return &menu{title: "Gatepost", verb: "open", items: items, pick: func(item wire.Item) { in.openMenu(item.ID) }}
}

func (in *inbox) openMenu(method string) {
	switch method {
	case wire.MethodSetMode:
		in.open(in.modeMenu(""))
	case wire.MethodStatus:
		problems := &menu{title: "Problems", items: slices.Concat(in.status.Alerts, in.status.Problems)}
		in.open(problems.showingWhole())
	case wire.MethodChanges:
		in.showChanges()
	case wire.MethodReviewTrust, wire.MethodReviewSettings:
		in.inOneRoot(method)
	case wire.MethodSessions:
		request(in, method, nil, in.showSessions)
	case wire.MethodLog:
		request(in, method, nil, in.showLog)
	case wire.MethodGrants:
		in.showRemovable("Grants", method, "revoke", wire.MethodRevoke)
	case wire.MethodRules:
		in.showRemovable("Rules", method, "remove", wire.MethodRemoveRule)
	default:
		in.change(method, map[string]any{})
	}
}

// inOneRoot calls a method about a folder, which the user picks if there are several.
func (in *inbox) inOneRoot(method string) {
	if len(in.status.Roots) < 2 {
		in.change(method, map[string]any{})
		return
	}
	m := &menu{title: "Project", verb: "open", pick: func(root wire.Item) { in.change(method, map[string]any{"root": root.ID}) }}
	for _, root := range in.status.Roots {
		m.items = append(m.items, wire.Item{ID: root.Root, Label: root.Label, Detail: display.Visible(root.Root)})
	}
	in.open(m)
}

func (in *inbox) modeMenu(session string) *menu {
	return &menu{title: "Mode", verb: "switch", items: in.status.Modes, pick: func(mode wire.Item) {
		in.change(wire.MethodSetMode, map[string]any{"mode": mode.ID, "session": session})
	}}
}

func (in *inbox) showSessions(sessions []wire.Session) {
	m := &menu{title: "Sessions", verb: "switch mode", pick: func(s wire.Item) { in.open(in.modeMenu(s.ID)) }}
	for _, s := range sessions {
		m.items = append(m.items, wire.Item{ID: s.ID, Label: s.Label, Detail: s.Detail})
	}
	in.open(m.showingWhole())
}

func (in *inbox) showLog(entries []wire.LogEntry) {
	m := &menu{title: "Log", details: func(index, width int) []string { return paragraph(plain, " ", entries[index].Full, width) }}
	for _, e := range entries {
		m.items = append(m.items, wire.Item{Label: e.Time.Local().Format(time.TimeOnly) + " " + e.Label, Detail: e.Detail})
	}
	in.open(m)
}

// showRemovable lists what one method returns, and calls another on the item that is picked.
func (in *inbox) showRemovable(title, listMethod, verb, removeMethod string) {
	request(in, listMethod, nil, func(items []wire.Item) {
		m := &menu{title: title, verb: verb, items: items, pick: func(item wire.Item) {
			if !item.Removable {
				in.notice = "This one cannot be changed from here: " + item.Detail
				return
			}
			in.open(&question{text: "Really " + verb + " " + item.Label + "?", yes: func() {
				in.change(removeMethod, map[string]any{"id": item.ID, "session": item.Session})
			}})
		}}
		in.open(m.showingWhole())
	})
}

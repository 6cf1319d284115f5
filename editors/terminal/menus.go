package terminal

import (
	"time"

	"gatepost/rpc/wire"
)

// mainMenu leads to everything beyond answering.
func (in *inbox) mainMenu() *menu {
	items := []wire.Item{
		{ID: wire.MethodSetMode, Label: "Mode", Detail: in.status.Mode},
		{ID: wire.MethodSessions, Label: "Sessions", Detail: "switch the mode of one"},
		{ID: wire.MethodGrants, Label: "Grants", Detail: "what is allowed for a session"},
		{ID: wire.MethodRules, Label: "Rules", Detail: "every rule in force"},
		{ID: wire.MethodLog, Label: "Log", Detail: "the latest decisions"},
		{ID: wire.MethodStatus, Label: "Problems", Detail: "in settings, instructions and skills"},
		{ID: wire.MethodReviewTrust, Label: "Trust", Detail: "trust this folder, or stop trusting it"},
		{ID: wire.MethodReviewSettings, Label: "Project settings", Detail: "review what they would loosen"},
		{ID: wire.MethodRetry, Label: "Retry", Detail: "let the last denied call run once"},
	}
	return &menu{title: "Gatepost", verb: "open", items: items, pick: func(item wire.Item) { in.openMenu(item.ID) }}
}

func (in *inbox) openMenu(method string) {
	switch method {
	case wire.MethodSetMode:
		in.open(in.modeMenu(""))
	case wire.MethodStatus:
		in.open(&menu{title: "Problems", items: in.status.Problems})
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
	in.open(m)
}

func (in *inbox) showLog(entries []wire.LogEntry) {
	m := &menu{title: "Log"}
	for _, e := range entries {
		m.items = append(m.items, wire.Item{Label: e.Time.Local().Format(time.TimeOnly) + " " + e.Label, Detail: e.Detail})
	}
	in.open(m)
}

// showRemovable lists what one method returns, and calls another on the item that is picked.
func (in *inbox) showRemovable(title, listMethod, verb, removeMethod string) {
	request(in, listMethod, nil, func(items []wire.Item) {
		in.open(&menu{title: title, verb: verb, items: items, pick: func(item wire.Item) {
			if !item.Removable {
				in.notice = "This one cannot be changed from here: " + item.Detail
				return
			}
			in.open(&question{text: "Really " + verb + " " + item.Label + "?", yes: func() {
				in.change(removeMethod, map[string]any{"id": item.ID, "session": item.Session})
			}})
		}})
	})
}

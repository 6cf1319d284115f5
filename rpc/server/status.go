package server

import (
	"context"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"gatepost/policy"
	"gatepost/rpc/wire"
	"gatepost/workspace/settings"
)

const (
	// statusGap is the least time between two status notifications.
	statusGap = 100 * time.Millisecond
	// modeCheck is how often to look for what other processes change: a mode, or an agent's hook.
	modeCheck = 2 * time.Second
)

func (s *server) statusChanged() { signal(s.changed) }

// reportStatus keeps a client that shows the status up to date.
func (s *server) reportStatus() {
	if s.client == nil {
		return
	}
	tick := time.NewTicker(modeCheck)
	defer tick.Stop()
	var shown wire.Status
	for due := true; s.ctx.Err() == nil; {
		s.guard(func() {
			if now := s.currentStatus(); due || !reflect.DeepEqual(now, shown) {
				shown = now
				s.notify(wire.MethodDidChangeStatus, shown)
			}
		})
		s.pause(statusGap)
		select {
		case <-s.changed:
			due = true
		case <-tick.C:
			due = false
		case <-s.ctx.Done():
		}
	}
}

func (s *server) status(context.Context, *none) (wire.Status, error) { return s.currentStatus(), nil }

func (s *server) currentStatus() wire.Status {
	seen, modes := s.disk.latest(), s.control.Modes()
	status := wire.Status{
		Mode: modes.Loosest, WindowMode: modes.Window, Alerts: s.lastingAlerts(),
		Modes: modeItems(s.ws.At("").Settings), Pending: len(s.approvals.questions()),
		Problems: s.problemItems(seen.problems), Version: s.opts.Version,
	}
	for _, root := range s.rootList() {
		view := s.ws.At(root)
		status.Roots = append(status.Roots, wire.Root{
			Root: root, Label: displayed(filepath.Base(root)), Trusted: view.Trusted,
			Unaccepted: view.Trusted && len(view.Settings.Pending) > 0 || slices.Contains(seen.unaccepted, root),
		})
	}
	words := []string{modes.Text}
	if slices.ContainsFunc(status.Roots, func(root wire.Root) bool { return !root.Trusted }) {
		words = append(words, "untrusted")
	}
	status.Text = strings.Join(append(words, alertWords(status.Alerts)...), ", ")
	return status
}

func modeItems(snapshot *settings.Snapshot) (items []wire.Item) {
	for _, mode := range policy.Modes() {
		items = append(items, wire.Item{ID: mode.Name, Label: mode.Name, Detail: mode.Description})
	}
	profiles := map[string]bool{}
	for _, layer := range snapshot.Layers {
		for name := range layer.Profiles {
			_, builtIn := policy.ParseMode(name)
			profiles[name] = !builtIn
		}
	}
	for _, name := range slices.Sorted(maps.Keys(profiles)) {
		if profiles[name] {
			items = append(items, wire.Item{ID: name, Label: displayed(name), Detail: "A profile from your settings"})
		}
	}
	return append(items, wire.Item{ID: wire.DefaultMode, Label: wire.DefaultMode, Detail: "Follow the settings: " + displayed(snapshot.DefaultPermission)})
}

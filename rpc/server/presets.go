package server

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"gatepost/policy"
	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/settings"
)

func (s *server) presets(context.Context, *none) (options []wire.Option, _ error) {
	enabled := s.ws.At("").Settings.Presets
	for _, preset := range policy.Presets() {
		options = append(options, wire.Option{ID: preset.Name, Label: preset.Name, Detail: preset.Description, On: slices.Contains(enabled, preset.Name)})
	}
	return options, nil
}

func (s *server) setPresets(_ context.Context, p *wire.SetPresets) (wire.Outcome, error) {
	if p.IDs == nil {
		return wire.Outcome{}, invalidParams(`"ids" is missing`)
	}
	for _, id := range p.IDs {
		if !slices.ContainsFunc(policy.Presets(), func(o policy.Option) bool { return o.Name == id }) {
			return wire.Outcome{}, invalidParams("there is no preset named " + display.Summary(id))
		}
	}
	if s.ws.At("").Settings.IsLocked("presets") {
		return wire.Outcome{}, errors.New("your administrator has locked the presets")
	}
	defer s.reloaded()
	if _, err := s.control.SaveSettings("", settings.Set([]string{"presets"}, p.IDs), "presets"); err != nil {
		return wire.Outcome{}, err
	}
	return wire.Outcome{Message: "Your presets: " + cmp.Or(strings.Join(p.IDs, ", "), "none") + "."}, nil
}

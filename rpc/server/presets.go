package server

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"gatepost/policy"
	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/file"
	"gatepost/workspace/settings"
)

// presets marks only those of the user's own settings as on, since setPresets replaces exactly that list.
func (s *server) presets(context.Context, *none) (options []wire.Option, _ error) {
	own, inForce := s.ws.UserSettings().Presets, s.ws.At("").Settings.Presets
	for _, preset := range policy.Presets() {
		option := wire.Option{ID: preset.Name, Label: preset.Name, Detail: preset.Description, On: slices.Contains(own, preset.Name)}
		if !option.On && slices.Contains(inForce, preset.Name) {
			option.Detail = "Already on in this project. " + option.Detail
		}
		options = append(options, option)
	}
	return options, nil
}

// settingsFile names the user's settings file, and makes an empty one if there is none.
func (s *server) settingsFile(context.Context, *none) (item wire.Item, err error) {
	path := s.ws.SettingsFile()
	if _, missing := os.Lstat(path); missing != nil {
		err = file.Update(path, 0o600, func(old []byte) ([]byte, error) { return []byte(cmp.Or(string(old), "{\n}\n")), nil })
	}
	return wire.Item{Label: s.shortName(path), URI: fileURI(path)}, err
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

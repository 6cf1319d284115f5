package acp

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"gatepost/policy"
	"gatepost/workspace/state"
)

// modeLevel says how much one of the agent's modes lets it do unasked.
type modeLevel uint8

const (
	levelPlan modeLevel = iota
	levelAsk
	// levelUnasked modes skip some permission requests, so the gate would not see those calls.
	levelUnasked
)

// sessionModes stands for session/set_mode among the ids of configuration options.
const sessionModes = "\x00modes"

// modeControl is one control by which the editor sets a mode of the agent.
type modeControl struct{ first, current string }

// modeOffer is the part of a result or an update that offers modes.
type modeOffer struct {
	Modes         jsontext.Value
	ConfigOptions []jsontext.Value
}

// modeName is the last word of an id, which may be a URL, without case or punctuation.
func modeName(id string) string {
	return strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(id[strings.LastIndexAny(id, "#/")+1:]))
}

// levelOf grades a mode. One that is not known is levelUnasked, unless the agent starts
// in it or its custom modes are known to ask.
func (c *chat) levelOf(ctl *modeControl, id string) modeLevel {
	switch modeName(id) {
	case "plan", "readonly":
		return levelPlan
	case "default", "agent", "build", "ask", "off", "false":
		return levelAsk
	case "yolo", "autoedit", "acceptedits", "autopilot", "bypass", "bypasspermissions", "fullaccess", "on", "true":
		return levelUnasked
	}
	if id == ctl.first || c.dialect.CustomModesAsk {
		return levelAsk
	}
	return levelUnasked
}

func (c *chat) key() string { return state.SessionKey(c.caller.Agent, c.caller.Session) }

// widestLevel returns the widest of the agent's modes that Gatepost's own allows, and the name of that one.
func (p *proxy) widestLevel(c *chat) (widest modeLevel, mode string) {
	snapshot := p.ws.At(c.caller.Cwd).Settings
	stored, err := state.OpenSessions(p.dirs).Load(c.key())
	current := cmp.Or(stored.Mode, snapshot.DefaultPermission)
	widest, mode = levelUnasked, "full"
	if err != nil {
		widest, mode = levelAsk, "ask"
	}
	for _, name := range append([]string{current}, snapshot.Caps...) {
		if canonical, _ := policy.ParseMode(name); canonical == "plan" {
			return levelPlan, canonical
		} else if canonical != "full" && widest == levelUnasked {
			widest, mode = levelAsk, name
		}
	}
	return widest, mode
}

// limitResponse takes the modes that are too wide out of a response.
func (p *proxy) limitResponse(c *chat, response *message) {
	if changes := p.limitModes(c, response.Result); len(changes) > 0 {
		response.change(changes)
	}
}

// limitModes notes the modes in force, and returns the members of value that must change.
func (p *proxy) limitModes(c *chat, value jsontext.Value) object {
	var s modeOffer
	if decode(value, &s) != nil || s.Modes == nil && s.ConfigOptions == nil {
		return nil
	}
	widest, _ := p.widestLevel(c)
	c.mu.Lock()
	defer c.mu.Unlock()
	changes := object{}
	var modes struct {
		CurrentModeID  string
		AvailableModes []jsontext.Value
	}
	if decode(s.Modes, &modes) == nil && modes.CurrentModeID != "" {
		if kept, cut := c.keepAllowed(c.noteControl(sessionModes, modes.CurrentModeID), modes.AvailableModes, widest); cut {
			changes["modes"] = withMembers(s.Modes, object{"availableModes": kept})
		}
	}
	if options, changed := c.limitOptions(s.ConfigOptions, widest); changed {
		changes["configOptions"] = options
	}
	return changes
}

// limitOptions notes the modes that configuration options hold, and takes out
// the values wider than widest. The caller holds c.mu.
func (c *chat) limitOptions(all []jsontext.Value, widest modeLevel) (options []jsontext.Value, changed bool) {
	options = []jsontext.Value{}
	for _, raw := range all {
		var option struct {
			ID, Category string
			CurrentValue any
			Options      []jsontext.Value
		}
		if decode(raw, &option) != nil || !setsMode(option.ID, option.Category) {
			options = append(options, raw)
			continue
		}
		ctl := c.noteControl(option.ID, fmt.Sprint(option.CurrentValue))
		if option.CurrentValue == false && widest < levelUnasked {
			changed = true // a switch that is off could only be turned on, so it is left out
			continue
		}
		if kept, cut := c.keepAllowed(ctl, option.Options, widest); cut {
			raw = withMembers(raw, object{"options": kept})
			changed = true
		}
		options = append(options, raw)
	}
	return options, changed
}

// setsMode reports whether a configuration option decides what the agent asks about.
func setsMode(id, category string) bool {
	name := modeName(id)
	return category == "mode" || category == "permissions" || name == "mode" || name == "allowall"
}

// noteControl notes the current value of a control. The caller holds c.mu.
func (c *chat) noteControl(control, current string) *modeControl {
	if c.controls[control] == nil {
		c.controls[control] = &modeControl{first: current}
	}
	c.controls[control].current = current
	return c.controls[control]
}

// switched notes the agent's new mode in every control that showed the old one.
func (c *chat) switched(control, mode string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ctl := c.controls[control]; ctl != nil {
		old := ctl.current
		for _, other := range c.controls {
			if other == ctl || other.current == old && modeName(old) != "off" && old != "false" {
				other.current = mode
			}
		}
	} else if control == sessionModes {
		c.controls[control] = &modeControl{current: mode}
	}
}

// keepAllowed keeps the current mode, and those that are no wider than widest.
func (c *chat) keepAllowed(ctl *modeControl, list []jsontext.Value, widest modeLevel) (kept []jsontext.Value, cut bool) {
	kept = []jsontext.Value{}
	for _, raw := range list {
		var item struct {
			ID, Value string
			Options   []jsontext.Value // of a group
		}
		_ = decode(raw, &item)
		id := item.ID + item.Value
		if item.Options != nil {
			inner, innerCut := c.keepAllowed(ctl, item.Options, widest)
			kept = append(kept, withMembers(raw, object{"options": inner}))
			cut = cut || innerCut
		} else if id == ctl.current || c.allows(ctl, id, widest) {
			kept = append(kept, raw)
		} else {
			cut = true
		}
	}
	return kept, cut
}

// allows reports whether a mode is no wider than widest. A switch may always be turned off.
func (c *chat) allows(ctl *modeControl, id string, widest modeLevel) bool {
	return c.levelOf(ctl, id) <= widest || id == "off" || id == "false"
}

// setMode refuses a switch to a mode that is too wide.
func (p *proxy) setMode(c *chat, m *message) error {
	var params struct {
		ModeID, ConfigID string
		Value            any
	}
	if err := decode(m.Params, &params); err != nil {
		return fmt.Errorf("%s cannot be read", m.Method)
	}
	control, id := params.ConfigID, fmt.Sprint(params.Value)
	if m.Method == methodSetMode {
		control, id = sessionModes, params.ModeID
	}
	widest, mode := p.widestLevel(c)
	c.mu.Lock()
	ctl := c.controls[control]
	if ctl == nil && control == sessionModes {
		ctl = &modeControl{}
	}
	refused := ctl != nil && id != ctl.current && !c.allows(ctl, id, widest)
	c.mu.Unlock()
	if refused {
		return fmt.Errorf("%q is wider than Gatepost's mode, %s; `gatepost mode` changes that", id, mode)
	}
	p.await(&p.agent, m.ID, func(response *message) {
		if response.Result != nil {
			c.switched(control, id)
			p.limitResponse(c, response)
		}
		p.editor.write(response.line)
	})
	return nil
}

// checkModes refuses a turn in which the agent would not ask, unless Gatepost's mode is full.
func (p *proxy) checkModes(c *chat) error {
	widest, mode := p.widestLevel(c)
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, ctl := range c.controls {
		if widest < levelUnasked && c.levelOf(ctl, ctl.current) == levelUnasked {
			return fmt.Errorf("with %q the agent acts without asking, which the mode %s does not allow; pick a stricter mode for the agent", ctl.current, mode)
		}
	}
	return nil
}

// mode is the agent's own mode as the gate knows it, or empty if it has none.
func (c *chat) mode() (name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, ctl := range c.controls {
		name = "default"
		if modeName(ctl.current) == "plan" {
			return "plan"
		}
	}
	return name
}

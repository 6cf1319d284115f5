package acp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"gatepost/policy"
	"gatepost/workspace/agent"
	"gatepost/workspace/state"
)

// width says how much one of the agent's modes lets it do unasked.
type width uint8

const (
	planning width = iota
	asking
	// silent modes skip some permission requests, so the gate would not see those calls.
	silent
)

// sessionModes stands for session/set_mode among the ids of configuration options.
const sessionModes = "\x00modes"

// picker is one control by which the editor sets a mode of the agent.
type picker struct{ first, current string }

// controls is the part of a result or an update that offers modes.
type controls struct {
	Modes         jsontext.Value
	ConfigOptions []jsontext.Value
}

// modeName is the last word of an id, which may be a URL, without case or punctuation.
func modeName(id string) string {
	return strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(id[strings.LastIndexAny(id, "#/")+1:]))
}

// width grades a mode. One that is not known is silent, unless the agent starts
// in it or is OpenCode, whose modes are the user's own agents.
func (c *chat) width(k *picker, id string) width {
	switch modeName(id) {
	case "plan", "readonly":
		return planning
	case "default", "agent", "build", "ask", "off", "false":
		return asking
	case "yolo", "autoedit", "acceptedits", "autopilot", "bypass", "bypasspermissions", "fullaccess", "on", "true":
		return silent
	}
	if id == k.first || c.caller.Agent == agent.OpenCode {
		return asking
	}
	return silent
}

func (c *chat) key() string { return state.SessionKey(c.caller.Agent, c.caller.Session) }

// ceiling returns the widest of the agent's modes that Gatepost's own allows, and the name of that one.
func (p *proxy) ceiling(c *chat) (widest width, mode string) {
	snapshot := p.ws.At(c.caller.Cwd).Settings
	state, err := state.OpenSessions(p.dirs).Load(c.key())
	if state.Mode == "" {
		state.Mode = snapshot.DefaultPermission
	}
	widest, mode = silent, "full"
	if err != nil {
		widest, mode = asking, "ask"
	}
	for _, name := range append([]string{state.Mode}, snapshot.Caps...) {
		if canonical, _ := policy.ParseMode(name); canonical == "plan" {
			return planning, canonical
		} else if canonical != "full" && widest == silent {
			widest, mode = asking, name
		}
	}
	return widest, mode
}

// offer takes the modes above the ceiling out of a response.
func (p *proxy) offer(c *chat, response *message) {
	if changes := p.capped(c, response.Result); len(changes) > 0 {
		response.change(changes)
	}
}

// capped notes the modes in force, and returns the members of value that must change.
func (p *proxy) capped(c *chat, value jsontext.Value) object {
	var s controls
	if decode(value, &s) != nil || s.Modes == nil && s.ConfigOptions == nil {
		return nil
	}
	widest, _ := p.ceiling(c)
	c.mu.Lock()
	defer c.mu.Unlock()
	changes := object{}
	var modes struct {
		CurrentModeID  string
		AvailableModes []jsontext.Value
	}
	if decode(s.Modes, &modes) == nil && modes.CurrentModeID != "" {
		if kept, cut := c.within(c.pick(sessionModes, modes.CurrentModeID), modes.AvailableModes, widest); cut {
			changes["modes"] = with(s.Modes, object{"availableModes": kept})
		}
	}
	options := []jsontext.Value{}
	for _, raw := range s.ConfigOptions {
		var option struct {
			ID, Category string
			CurrentValue any
			Options      []jsontext.Value
		}
		if decode(raw, &option) == nil && (slices.Contains([]string{"mode", "permissions"}, option.Category) ||
			slices.Contains([]string{"mode", "allowall"}, modeName(option.ID))) {
			k := c.pick(option.ID, fmt.Sprint(option.CurrentValue))
			if option.CurrentValue == false && widest < silent {
				continue
			} else if kept, cut := c.within(k, option.Options, widest); cut {
				raw, changes["configOptions"] = with(raw, object{"options": kept}), true
			}
		}
		options = append(options, raw)
	}
	if changes["configOptions"] != nil || len(options) < len(s.ConfigOptions) {
		changes["configOptions"] = options
	}
	return changes
}

// pick notes the current value of a control. The caller holds c.mu.
func (c *chat) pick(control, current string) *picker {
	if c.pickers[control] == nil {
		c.pickers[control] = &picker{first: current}
	}
	c.pickers[control].current = current
	return c.pickers[control]
}

// switched notes the agent's new mode in every control that showed the old one.
func (c *chat) switched(control, mode string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if k := c.pickers[control]; k != nil {
		old := k.current
		for _, other := range c.pickers {
			if other == k || other.current == old && modeName(old) != "off" && old != "false" {
				other.current = mode
			}
		}
	} else if control == sessionModes {
		c.pickers[control] = &picker{current: mode}
	}
}

// within keeps the current mode, and those that are no wider than widest.
func (c *chat) within(k *picker, list []jsontext.Value, widest width) (kept []jsontext.Value, cut bool) {
	kept = []jsontext.Value{}
	for _, raw := range list {
		var item struct {
			ID, Value string
			Options   []jsontext.Value // of a group
		}
		_ = decode(raw, &item)
		id := item.ID + item.Value
		if item.Options != nil {
			inner, less := c.within(k, item.Options, widest)
			kept, cut = append(kept, with(raw, object{"options": inner})), cut || less
		} else if id == k.current || c.allows(k, id, widest) {
			kept = append(kept, raw)
		} else {
			cut = true
		}
	}
	return kept, cut
}

// allows lets a switch be turned off under any ceiling.
func (c *chat) allows(k *picker, id string, widest width) bool {
	return c.width(k, id) <= widest || id == "off" || id == "false"
}

// setMode refuses a switch to a mode above the ceiling.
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
	widest, mode := p.ceiling(c)
	c.mu.Lock()
	k := c.pickers[control]
	if k == nil && control == sessionModes {
		k = &picker{}
	}
	refused := k != nil && id != k.current && !c.allows(k, id, widest)
	c.mu.Unlock()
	if refused {
		return fmt.Errorf("%q is wider than Gatepost's mode, %s; `gatepost mode` changes that", id, mode)
	}
	p.await(&p.agent, m.ID, func(response *message) {
		if response.Result != nil {
			c.switched(control, id)
			p.offer(c, response)
		}
		p.editor.write(response.line)
	})
	return nil
}

// checkModes refuses a turn in which the agent would not ask, unless Gatepost's mode is full.
func (p *proxy) checkModes(c *chat) error {
	widest, mode := p.ceiling(c)
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, k := range c.pickers {
		if widest < silent && c.width(k, k.current) == silent {
			return fmt.Errorf("with %q the agent acts without asking, which the mode %s does not allow; pick a stricter mode for the agent", k.current, mode)
		}
	}
	return nil
}

// mode is the agent's own mode as the gate knows it, or empty if it has none.
func (c *chat) mode() (name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, k := range c.pickers {
		name = "default"
		if modeName(k.current) == "plan" {
			return "plan"
		}
	}
	return name
}

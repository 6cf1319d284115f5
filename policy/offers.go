package policy

import (
	"cmp"
	"slices"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/places"
	"gatepost/policy/rules"
	"gatepost/policy/wild"
	"gatepost/policy/word"
	"gatepost/workspace/file"
	"gatepost/workspace/settings"
)

// Offers are the lasting answers that an ask can be given. Each list is empty
// unless it would settle the whole call.
type Offers struct {
	Grants []Grant         // for this session
	Rules  []settings.Rule // always
	Never  []settings.Rule
	// Presets would each clear a whole part of the call.
	Presets []string
}

// Offers derives the lasting answers to a decision that asks.
func (e *Engine) Offers(call *Call, session *Session, d Decision) (o Offers) {
	grants, saves := true, true
	for i := range d.facts {
		f := &d.facts[i]
		if f.Decision != Ask {
			continue
		}
		if f.preset != "" && f.Step == ByMode && !slices.Contains(o.Presets, f.preset) && !slices.ContainsFunc(d.facts, func(other fact) bool {
			return other.part == f.part && other.Decision == Ask && other.preset != f.preset
		}) {
			o.Presets = append(o.Presets, f.preset)
		}
		grant, grantable := e.grantFor(call, session, d, f)
		grants = grants && grantable
		if grantable && !slices.Contains(o.Grants, grant) {
			o.Grants = append(o.Grants, grant)
		}
		f = asCommandFact(d.Parts, f)
		rule, named := ruleFor(call, d.Parts, f)
		if named && (f.covered || f.consent || f.Path != "" || call.Tool == Shell) {
			o.Never = addRule(o.Never, neverFor(call, f, rule))
		}
		saves = saves && named && savable(d.Parts, f)
		if saves {
			rule.Action, rule.Clears = "allow", []string{string(f.Kind)}
			o.Rules = addRule(o.Rules, rule)
		}
	}
	if !grants {
		o.Grants = nil
	}
	if !saves || slices.ContainsFunc(d.Findings, func(f Finding) bool { return f.Source != nil && managed(d, f.Source) }) {
		o.Rules = nil
	}
	return o
}

// asCommandFact turns a fact about ordinary variables into one about their
// command, since a rule for that covers them. It returns any other as it is.
func asCommandFact(parts []effect.Part, f *fact) *fact {
	at := assignedCommand(parts, f)
	if at == 0 || parts[at-1].Quiet || len(parts[at-1].Argv) == 0 || !coversVariables(&rules.Rule{}, parts, f) {
		return f
	}
	moved := *f
	moved.part, moved.covered = at, true
	// The rule is then named as the one for the command's own finding is.
	if hasNote(&parts[at-1], effect.UnlistedCommand) {
		moved.Kind = effect.UnlistedCommand
	}
	return &moved
}

func managed(d Decision, source *Source) bool {
	return slices.ContainsFunc(d.facts[0].view.Settings.Layers, func(l settings.Layer) bool {
		return l.Kind == settings.Managed && l.File == source.File && strings.HasPrefix(source.Rule, "ask ")
	})
}

func (e *Engine) grantFor(call *Call, session *Session, d Decision, f *fact) (Grant, bool) {
	liftable := f.Step == ByMode || f.consent && f.path.Ask == nil && f.path.Maybe == nil
	if !liftable || f.view.Settings.GrantScope == "turn" && f.Risk.Rank() >= effect.High.Rank() {
		return Grant{}, false
	}
	g := f.grant
	switch access, dir, _ := strings.Cut(g.Value, ":"); {
	case call.Tool == Shell && !f.consent:
		return Grant{Kind: GrantCommand, Value: e.Fingerprint(call, session, d).Digest, Covers: "this exact command, here, while its scripts stay as they are"}, true
	case g.Kind == GrantDirectory:
		g.Covers = map[string]string{"read": "reading in ", "write": "reading and writing in "}[access] + dir
		return g, !file.Within(dir, f.view.Dirs.Home) && !places.System(places.Normal(dir))
	case g.Kind == GrantHost:
		g.Covers = "fetching from " + g.Value
	case access == rules.DoomLoop:
		g.Covers = "repeating " + dir + " calls"
	default:
		g.Covers = cmp.Or(map[string]string{
			rules.Edit: "ordinary edits in the project", Delete: "deleting ordinary files in the project",
			LeaveSandbox: "running commands outside the sandbox", UseNetwork: "reaching the network from the sandbox",
		}[g.Value], "every call of "+g.Value)
	}
	return g, g.Kind != ""
}

// outermost returns the part that a rule would name: the fact's own, or the task that holds it.
func outermost(parts []effect.Part, f *fact) *effect.Part {
	part := &parts[f.part-1]
	for part.Task > 0 {
		part = &parts[part.Task-1]
	}
	return part
}

func savable(parts []effect.Part, f *fact) bool {
	if f.Step == ByGuard || f.Untrusted || f.part == 0 || f.op == effect.Fetch && len(parts[f.part-1].Argv) > 0 && parts[f.part-1].Task == 0 {
		return false
	}
	part := outermost(parts, f)
	if parts[f.part-1].Task > 0 {
		return part.TaskName != "" && !part.General && f.Kind != effect.OutsideProject
	}
	return f.covered && !part.General && (f.Kind != effect.Destructive || f.Path == "")
}

// ruleFor returns the conditions of a rule that matches a fact's call, and holds none of its text.
func ruleFor(call *Call, parts []effect.Part, f *fact) (settings.Rule, bool) {
	rule := settings.Rule{Tool: ruleGroup(call.Tool)}
	switch {
	case f.consent:
		return settings.Rule{Tool: f.grant.Value}, f.grant.Value == LeaveSandbox || f.grant.Value == UseNetwork
	case f.part == 0:
		return rule, false
	case call.Tool == MCP:
		rule.Pattern = call.Subject()
		return rule, !strings.ContainsAny(rule.Pattern, "*?")
	case call.Tool == WebFetch:
		u := rules.ParseURL(call.Input.URL)
		host := u.Host
		if strings.Contains(host, ":") {
			host = "[" + host + "]"
		}
		rule.Pattern = u.Scheme + "://" + strings.TrimSuffix(host+":"+u.Port, ":") + "/*"
		return rule, u.Host != ""
	case call.Tool != Shell:
		return rule, !strings.ContainsAny(rule.Tool, "*?") && !slices.Contains([]string{rules.Bash, rules.External, rules.DoomLoop}, rule.Tool) &&
			(knownTool(call.Tool) || !knownTool(rule.Tool))
	}
	part := outermost(parts, f)
	if len(part.Argv) == 0 {
		return settings.Rule{Tool: rules.Edit}, f.op == effect.Write
	}
	rule.CommandPrefix = slices.Clone(commandName(part))
	// What looks like the subcommand of an unlisted program keeps the rule narrow.
	if next := len(rule.CommandPrefix); part.Plain == nil && f.Kind == effect.UnlistedCommand && part.Named == 0 && next < len(part.Argv) && isSubcommand(part.Argv[next]) {
		rule.CommandPrefix = append(rule.CommandPrefix, part.Argv[next])
	}
	return rule, !slices.ContainsFunc(rule.CommandPrefix, func(w string) bool { return w == "" || strings.ContainsAny(w, word.Hole+" \t\n") })
}

func isSubcommand(w string) bool {
	return len(w) > 1 && len(w) <= 16 && w[0] != '-' && strings.Trim(w, "abcdefghijklmnopqrstuvwxyz-:") == ""
}

// neverFor turns a rule into a deny. For a file it names that file, not the tool.
func neverFor(call *Call, f *fact, rule settings.Rule) settings.Rule {
	rule.Action = "deny"
	if f.Path != "" && (call.Tool != Shell || f.Step == ByGuard || f.Kind == effect.OutsideProject || len(rule.CommandPrefix) == 0) {
		rule = settings.Rule{Tool: rules.Read, Action: "deny", PathGlob: strings.NewReplacer("{", `\{`, "}", `\}`).Replace(wild.Escape(strings.ReplaceAll(f.Path, file.Sep, "/")))}
		if f.op == effect.Write || f.op == effect.Delete {
			rule.Tool = rules.Edit
		}
	}
	return rule
}

// addRule adds a rule to a list, or its findings to the one with the same conditions.
func addRule(list []settings.Rule, rule settings.Rule) []settings.Rule {
	for i, other := range list {
		if other.Tool == rule.Tool && other.Pattern == rule.Pattern && other.PathGlob == rule.PathGlob && slices.Equal(other.CommandPrefix, rule.CommandPrefix) {
			list[i].Clears = slices.Compact(slices.Sorted(slices.Values(append(other.Clears, rule.Clears...))))
			return list
		}
	}
	return append(list, rule)
}

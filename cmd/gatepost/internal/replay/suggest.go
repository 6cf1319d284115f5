package replay

import (
	"math/rand/v2"
	"slices"
	"strings"

	"gatepost/policy"
	"gatepost/policy/effect"
	"gatepost/workspace"
	"gatepost/workspace/settings"
)

const (
	maxSuggestions = 5
	// maxCandidates is how many of the most often offered remedies are tried.
	maxCandidates = 16
	// maxSample and maxSampleText bound the prompts that are kept to try remedies on.
	maxSample     = 20_000
	maxSampleText = 16 << 10
)

// remedy is a preset or a rule that the engine offers for a prompt.
type remedy struct {
	name   string // tells it from the others
	preset string // empty for a rule
	rule   settings.Rule
}

// asked is a call that prompted.
type asked struct {
	*project
	calls    []policy.Call
	state    policy.Session
	remedies []remedy
}

// sample holds the prompts that have a remedy, or a fair sample of too many.
type sample struct {
	kept   []asked
	total  int
	random *rand.Rand
}

func (s *sample) add(a asked) {
	if len(a.remedies) == 0 || len(a.calls[0].Subject()) > maxSampleText {
		return
	}
	for i := range a.calls {
		a.calls[i].Input.Content, a.calls[i].Input.Edits, a.calls[i].Input.Arguments = nil, nil, nil
	}
	s.total++
	if len(s.kept) < maxSample {
		s.kept = append(s.kept, a)
		return
	}
	if s.random == nil {
		s.random = rand.New(rand.NewPCG(1, 1))
	}
	if i := s.random.IntN(s.total); i < maxSample {
		s.kept[i] = a
	}
}

// safeRemedies keeps the presets, and the rules for commands that have no
// high-risk finding and ask only because of the mode.
func safeRemedies(p *project, d *policy.Decision, offers *policy.Offers) (list []remedy) {
	for _, preset := range offers.Presets {
		list = append(list, remedy{name: "preset " + preset, preset: preset})
	}
	if slices.ContainsFunc(d.Findings, func(f policy.Finding) bool { return f.Decision == policy.Ask && f.Step != policy.ByMode }) {
		return list
	}
	for _, rule := range offers.Rules {
		safe := len(rule.CommandPrefix) > 0 && !slices.ContainsFunc(rule.Clears, func(name string) bool {
			kind := effect.Kind(name)
			return kind.Risk() != effect.Low && kind != effect.UnlistedCommand && kind != effect.ChangesRepository
		})
		if text := strings.Join(rule.CommandPrefix, " "); safe && p.redactor().String(text) == text {
			list = append(list, remedy{name: "allow " + text + " (" + strings.Join(rule.Clears, ", ") + ")", rule: rule})
		}
	}
	return list
}

func (m *remedy) change() settings.Change {
	if m.preset != "" {
		return settings.Append([]string{"presets"}, m.preset)
	}
	return settings.AddRules("", m.rule)
}

// suggest picks remedies one by one, each time the one that removes the most
// prompts when the calls are judged again with it in the user's settings.
func (r *replayer) suggest() {
	left, prompts := r.sample.kept, r.report.Prompts
	var changes []settings.Change
	for len(changes) < maxSuggestions {
		var best remedy
		var rest []asked
		most := 1 // one prompt is no pattern
		for _, c := range candidates(left) {
			if c.offered <= most {
				break
			}
			r.say("Trying rules and presets: %d found", len(changes))
			still := r.stillAsk(left, c.name, append(slices.Clip(changes), c.change()))
			if removed := len(left) - len(still); removed > most {
				best, rest, most = c.remedy, still, removed
			}
		}
		if best.name == "" {
			break
		}
		removes := most * r.sample.total / len(r.sample.kept)
		left = rest
		prompts -= removes
		changes = append(changes, best.change())
		s := Suggestion{Removes: removes, PromptsPer100: r.report.per100(prompts)}
		if best.preset != "" {
			s.Preset = best.preset
		} else {
			s.Rule = &best.rule
		}
		r.report.Suggestions = append(r.report.Suggestions, s)
	}
}

// candidate is a remedy with the number of prompts that offered it.
type candidate struct {
	remedy
	offered int
}

func candidates(list []asked) (top []candidate) {
	all := map[string]candidate{}
	for _, a := range list {
		for _, m := range a.remedies {
			all[m.name] = candidate{m, all[m.name].offered + 1}
		}
	}
	for _, name := range mostFirst(all, func(c candidate) int { return c.offered }) {
		top = append(top, all[name])
	}
	return top[:min(len(top), maxCandidates)]
}

// stillAsk returns the calls that prompt after the changes. Only those that were offered the named remedy can differ.
func (r *replayer) stillAsk(list []asked, name string, changes []settings.Change) (still []asked) {
	file := r.checker.Workspace.SettingsFile()
	_, text, err := settings.Preview(file, changes...)
	if err != nil {
		return list // the checker has reported the broken file
	}
	user := settings.Parse(settings.User, file, text)
	engines := map[*project]*policy.Engine{}
	for _, a := range list {
		if slices.ContainsFunc(a.remedies, func(m remedy) bool { return m.name == name }) {
			if engines[a.project] == nil {
				engines[a.project] = policy.New(a.ws.With(func(o *workspace.Options) { o.User = user }))
			}
			if _, verdict := decide(engines[a.project], a.calls, &a.state); verdict == policy.Allow {
				continue
			}
		}
		still = append(still, a)
	}
	return still
}

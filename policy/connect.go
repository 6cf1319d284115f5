package policy

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/rules"
	"gatepost/policy/word"
	"gatepost/workspace/settings"
)

// GrantConnect covers one rules.Destination of contained code.
const GrantConnect GrantKind = "connect"

// gatherConnect judges contained code's connection to what is not open to it.
func (j *judge) gatherConnect(at int, destination string) {
	to, err := rules.ParseDestination(destination)
	if strings.Contains(destination, word.Hole) {
		err = errors.New("--reach needs its destination spelled out")
	}
	if err != nil {
		j.add(at, j.view, effect.Network, err.Error()+".").refusal = true
		return
	}
	f := j.add(at, j.view, effect.Network, connectReason(to, j.call.Input.Name))
	if command := j.call.Input.Command; command != "" && j.call.Tool == Connect {
		f.Reason += " It is run by `" + shorten(command) + "`."
	}
	f.needsTrust = false
	f.grant = Grant{Kind: GrantConnect, Value: to.String()}
	f.path = j.match(j.view, &rules.Subject{Group: Connect, Text: to.String(), Strict: true})
	// A rule for hosts gives away neither a socket nor a token.
	f.path.Allow = slices.DeleteFunc(f.path.Allow, func(r *rules.Rule) bool { return !to.NamedBy(r.Pattern) })
	f.consent = len(f.path.Allow) == 0
	if to.Host == "" || to.Local() {
		return
	}

	// What restricts a host restricts each of its ports.
	for _, subject := range []*rules.Subject{
		{Group: Connect, Text: to.Host, Strict: true},
		{Group: rules.WebFetch, URL: to.URL(), Strict: true, Specific: true},
	} {
		m := j.match(j.view, subject)
		f.path.Deny, f.path.Maybe, f.path.Ask = cmp.Or(f.path.Deny, m.Deny), cmp.Or(f.path.Maybe, m.Maybe), cmp.Or(f.path.Ask, m.Ask)
	}
	if key := domainRefusal(j.view.Settings, to.Host); key != "" {
		f.refusal, f.Source = true, settingSource(j.view, key, "")
		f.Reason = "The setting " + key + " does not let " + to.Host + " be reached."
	}
}

// connectReason says what a yes would give. listener names the program at a local destination, if that is known.
func connectReason(to rules.Destination, listener string) string {
	switch {
	case to.Token:
		return "Contained code would read your token for " + to.WithoutToken().String() + ", and connect to that registry."
	case to.Socket != "":
		return "Contained code would connect to " + cmp.Or(listener, "a program") + " at " + to.Socket + ", which can act for it outside the sandbox."
	case to.Local():
		return "Contained code would connect to " + cmp.Or(listener, "a program") + " on " + to.PortText() + " of this machine."
	}
	return "Contained code would connect to " + to.String() + ", and can send it whatever it can read."
}

// connectRule returns the conditions of the rule for a fact of gatherConnect.
func connectRule(f *fact) (settings.Rule, bool) {
	return settings.Rule{Tool: Connect, Pattern: f.grant.Value}, !strings.ContainsAny(f.grant.Value, "*?")
}

// describeConnect says in the user's words what a GrantConnect covers.
func describeConnect(destination string) string {
	if to, _ := rules.ParseDestination(destination); to.Token {
		return "giving contained code your token for " + to.WithoutToken().String()
	}
	return "connecting to " + destination + " from contained code"
}

// Reach lists the destinations that a call asks for, which are open to it if it runs.
func (d *Decision) Reach() (destinations []string) {
	for i := range d.facts {
		if grant := d.facts[i].grant; grant.Kind == GrantConnect {
			destinations = append(destinations, grant.Value)
		}
	}
	return destinations
}

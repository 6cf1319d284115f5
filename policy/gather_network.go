package policy

import (
	"cmp"

	"gatepost/policy/effect"
	"gatepost/policy/rules"
	"gatepost/workspace"
	"gatepost/workspace/settings"
)

// HostAllowed reports whether the web domain rules let a host be reached.
func (e *Engine) HostAllowed(view *workspace.View, host string) bool {
	return domainRefusal(view.Settings, rules.ParseURL(host).Host) == ""
}

// domainRefusal names the setting that keeps a host from being reached, if one does.
func domainRefusal(s *settings.Snapshot, host string) string {
	if rules.InDomains(s.BlockDomains, host) || host == "" && len(s.BlockDomains) > 0 {
		return "web.blockDomains"
	}
	for _, layer := range s.Layers {
		if len(layer.AllowDomains) > 0 && !rules.InDomains(layer.AllowDomains, host) {
			return "web.allowDomains"
		}
	}
	return ""
}

func (j *judge) gatherFetch(at int, view *workspace.View, e *effect.Effect) {
	address := rules.ParseURL(e.Path)
	f := j.add(at, view, effect.Network, "It reaches "+cmp.Or(address.Host, "an address that cannot be read")+".")
	f.op, f.covered, f.readOnly = effect.Fetch, true, j.class == webTool
	f.remote = e.Remote
	f.path = j.match(view, &rules.Subject{Group: rules.WebFetch, URL: address, Strict: j.class != webTool, Specific: j.class != webTool})
	if j.class != webTool {
		f.path.Allow = nil
	}
	if e.PartlyKnown && j.hasRules(view) {
		// A deny rule for some path may be meant for this one.
		f.path.Maybe = cmp.Or(f.path.Maybe, j.engine.ruleSetOf(view).rules.Restricting(rules.WebFetch))
	}
	if address.Loopback() {
		f.preset = loopbackHTTP
	}
	if address.Host != "" {
		f.grant = Grant{Kind: GrantHost, Value: address.Host}
	}
	if key := domainRefusal(view.Settings, address.Host); key != "" {
		f.refusal, f.Source = true, settingSource(view, key, "")
		f.Reason = "The setting " + key + " does not let " + cmp.Or(address.Host, "this address") + " be reached."
	}
}

// gatherEscape judges a request to loosen or leave a sandbox.
func (j *judge) gatherEscape(at int, e *effect.Effect) {
	tool := e.Path
	if tool == Connect {
		j.gatherConnect(at, cmp.Or(e.Other, j.call.Input.URL))
		return
	}
	kind, reason := effect.OutsideProject, "The command would run outside the sandbox."
	if tool == UseNetwork {
		kind, reason = effect.Network, "The command would reach the network from the sandbox."
	}
	f := j.add(at, j.view, kind, reason)
	f.consent, f.grant = true, Grant{Kind: GrantTool, Value: tool}
	f.path = j.match(j.view, &rules.Subject{Group: tool, Strict: true})
}

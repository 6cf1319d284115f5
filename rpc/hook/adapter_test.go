package hook

import (
	"slices"
	"testing"

	"gatepost/workspace/agent"
)

func TestEveryAgentHasOneAdapter(t *testing.T) {
	var adapted []string
	for _, a := range adapters {
		adapted = append(adapted, a.agent)
		if a.read == nil || a.calls == nil {
			t.Errorf("the adapter for %s lacks read or calls", a.agent)
		} else if m, _ := read(a.agent, nil); m.write == nil {
			t.Errorf("the adapter for %s cannot answer a payload that is empty", a.agent)
		}
	}
	slices.Sort(adapted)
	if described := slices.Sorted(slices.Values(agent.Names())); !slices.Equal(adapted, described) {
		t.Errorf("there are adapters for %v, and descriptors for %v", adapted, described)
	}
}

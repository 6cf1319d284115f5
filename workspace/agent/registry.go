package agent

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"gatepost/workspace/file"
)

// descriptors is sorted by Order, and complete before any other package starts.
var descriptors []*Descriptor

// register adds an agent. Its file calls it in a package-level declaration.
func register(d *Descriptor) *Descriptor {
	at := len(descriptors)
	for at > 0 && descriptors[at-1].Order > d.Order {
		at--
	}
	descriptors = slices.Insert(descriptors, at, d)
	return d
}

// All returns every agent's descriptor. The caller must not change the list.
func All() []*Descriptor { return descriptors }

// Named returns an agent's descriptor. For a name that Gatepost does not know,
// it has that name as its Name and Title, and nothing else.
func Named(name string) *Descriptor {
	for _, d := range descriptors {
		if d.Name == name {
			return d
		}
	}
	return &Descriptor{Name: name, Title: name}
}

// Names lists the agents.
func Names() []string {
	names := make([]string, len(descriptors))
	for i, d := range descriptors {
		names[i] = d.Name
	}
	return names
}

// Title is the name by which people know an agent.
func Title(name string) string { return Named(name).Title }

// CheckName returns an error, with the right names, unless name is an agent's.
func CheckName(name string) error {
	if slices.Contains(descriptors, Named(name)) {
		return nil
	}
	return fmt.Errorf("%q is not an agent that Gatepost knows: use one of %s", name, strings.Join(Names(), ", "))
}

// Found lists the agents that have a folder in the home or a command on the PATH.
func Found(dirs file.Dirs) []string {
	onPath := func(program string) bool {
		_, err := exec.LookPath(program)
		return err == nil
	}
	var names []string
	for _, d := range descriptors {
		if _, err := os.Stat(Folder(d.Name, dirs.Home)); err == nil || slices.ContainsFunc(d.Programs, onPath) {
			names = append(names, d.Name)
		}
	}
	return names
}

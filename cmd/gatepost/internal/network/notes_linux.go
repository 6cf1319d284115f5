package network

import (
	"slices"
	"strings"

	"gatepost/policy/rules"
	"gatepost/workspace/display"
)

// maxNotes bounds what is told of one command.
const maxNotes = 20

// askingCommand ends a sentence with the line that asks the user for a destination.
func (p *permits) askingCommand(to rules.Destination) string {
	line := "gatepost exec"
	for _, text := range append(slices.Clone(p.Reach), to.String()) {
		line += " --reach " + display.ShellWord(text)
	}
	return "send exactly: " + line + " -c " + p.QuotedLine
}

// wholeNetwork is the advice for what no single destination's approval would open.
func (p *permits) wholeNetwork() string {
	return "To ask the user for the whole network, send exactly: gatepost exec --network -c " + p.QuotedLine
}

// refuse tells the agent why at once, since a server's command may never end.
func (p *permits) refuse(why string) error {
	p.tell(why)
	return refusal{}
}

func (p *permits) tell(text string) {
	if p.add(&p.told, text) {
		p.Tell(display.VisibleLines(text)) // contained code chooses the names in it
	}
}

// noteIfFailed keeps a message that matters only if the command fails.
func (p *permits) noteIfFailed(text string) { p.add(&p.kept, text) }

func (p *permits) add(list *[]string, text string) (added bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(*list) == maxNotes || slices.Contains(*list, text) {
		return false
	}
	*list = append(*list, text)
	return true
}

func (p *permits) noteUnneeded(to rules.Destination) {
	// The C library tries these for any program, and falls back by itself.
	if strings.HasPrefix(to.Socket, "/run/systemd/resolve/") || strings.HasPrefix(to.Socket, "/run/avahi-daemon/") {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.unneeded) < maxNotes {
		p.unneeded = append(p.unneeded, to)
	}
}

// tellNotes tells what was kept for a command that fails.
func (p *permits) tellNotes() {
	p.mu.Lock()
	kept, unneeded := slices.Clone(p.kept), slices.Clone(p.unneeded)
	p.mu.Unlock()
	for _, text := range kept {
		p.tell(text)
	}
	if len(unneeded) == 0 {
		return
	}
	names := make([]string, len(unneeded))
	for i, to := range unneeded {
		names[i] = to.String()
	}
	p.tell("Programs mostly work without these, so they were refused unasked: " + strings.Join(names, ", ") +
		". Only if one is needed, " + p.askingCommand(unneeded[0]))
}

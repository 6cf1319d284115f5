//go:build unix && !linux

package launch

import (
	"syscall"

	"gatepost/workspace/sandbox"
)

func dieWithParent() *syscall.SysProcAttr { return nil }

func (p *process) start(files []uintptr) (*child, error) {
	if p.spec == nil {
		return startPlain(p.program, p.argv, p.env, files)
	}
	backend, err := p.spec.Backend()
	if err != nil {
		return nil, errNoBackend(err)
	}
	p.setenv(sandbox.Variable, "off")
	if p.spec.Network {
		p.setenv(sandbox.Variable, "on")
	}
	argv := append([]string{backend, "-p", p.spec.Seatbelt(), "--", p.program}, p.argv[1:]...)
	return startPlain(backend, argv, p.env, files)
}

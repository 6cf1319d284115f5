package server

import "gatepost/rpc/wire"

func (s *server) didFocus(*none) error {
	s.alerts.unattended.Store(false)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.window != nil {
		_ = s.window.Focus() // announce has warned of a list that cannot be written
	}
	return nil
}

func (s *server) didBlur(*none) error {
	s.alerts.unattended.Store(true)
	return nil
}

func (s *server) didChangePresence(params *wire.Presence) error {
	if params.Present == nil {
		return invalidParams(`"present" is missing`)
	}
	s.alerts.unattended.Store(!*params.Present)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.window == nil {
		return nil
	}
	return s.window.SetReachable(*params.Present)
}

package server

import (
	"context"
	"strings"

	"gatepost/rpc/wire"
	"gatepost/workspace/display"
)

func (s *server) sessions(context.Context, *none) ([]wire.Session, error) {
	return s.control.Sessions()
}

func (s *server) setMode(_ context.Context, p *wire.SetMode) (wire.Outcome, error) {
	if p.Mode == "" {
		return wire.Outcome{}, invalidParams(`"mode" is missing`)
	}
	token := tokenFor(p.Mode, p.Session)
	outcome, err := s.control.SetMode(p.Session, p.Mode, p.Token == token)
	if outcome.Confirm != "" {
		outcome.Token = token
	} else if outcome.Message != "" && p.Session == "" {
		// The window has switched, even if err says that one of its sessions could not.
		s.mu.Lock()
		defer s.mu.Unlock()
		s.announce()
		if err := s.control.KeepWindowMode(s.judgedRoots()); err != nil {
			s.warn("The mode will not outlast this window: " + err.Error())
		}
	}
	return outcome, err
}

// restoreMode gives the window the mode that the last one on its roots had.
func (s *server) restoreMode() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.control.RestoreWindowMode(s.judgedRoots()); err != nil {
		s.warn("The window's last mode is lost: " + err.Error())
	}
	s.announce()
}

func (s *server) grants(_ context.Context, p *wire.Selector) ([]wire.Item, error) {
	return s.control.Grants(p.Session)
}

func (s *server) revoke(_ context.Context, p *wire.Selector) (wire.Outcome, error) {
	if p.All == (p.ID != "") {
		return wire.Outcome{}, invalidParams(`give either a grant's "id" or "all"`)
	}
	return s.control.Revoke(p.Session, p.ID)
}

func (s *server) rules(context.Context, *none) ([]wire.Item, error) { return s.control.Rules("") }

func (s *server) removeRule(_ context.Context, p *wire.Selector) (wire.Outcome, error) {
	if p.ID == "" {
		return wire.Outcome{}, invalidParams(`the rule's "id" is missing`)
	}
	return s.control.RemoveRule("", p.ID)
}

func (s *server) log(_ context.Context, p *wire.Selector) ([]wire.LogEntry, error) {
	return s.control.Log(p.Session, 0)
}

func (s *server) retry(_ context.Context, p *wire.Retry) (wire.Outcome, error) {
	if p.Token != "" {
		return s.control.Retry(p.Token, wire.AllowOnce)
	}
	denial, err := s.control.LastDenial("", "")
	if err != nil {
		return wire.Outcome{}, err
	}
	question := strings.ReplaceAll(denial.Summary, "\n", " ") + " Let it run once? " + denial.Subject.Full
	return wire.Outcome{Confirm: display.Visible(question), Token: denial.ID}, nil
}

func (s *server) sample(ctx context.Context, _ *none) (wire.Outcome, error) {
	return s.queue.Sample(ctx, s.ws.At(""))
}

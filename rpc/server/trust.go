package server

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"gatepost/rpc/wire"
	"gatepost/workspace/display"
)

func (s *server) setTrust(_ context.Context, p *wire.SetTrust) (wire.Outcome, error) {
	roots, err := s.selectRoots(p.Root)
	if err != nil {
		return wire.Outcome{}, err
	}
	if p.Trusted == nil {
		return wire.Outcome{}, invalidParams(`"trusted" is missing`)
	}
	var said []string
	for _, root := range roots {
		if err := s.storeTrust(root, *p.Trusted); err != nil {
			return wire.Outcome{}, err
		}
		said = append(said, trustSentence(root, *p.Trusted))
	}
	return wire.Outcome{Message: strings.Join(said, " ")}, nil
}

func (s *server) storeTrust(root string, trusted bool) error {
	defer s.reloaded()
	if err := s.ws.Trust(root, trusted); err != nil {
		return err
	}
	if s.ws.At(root).Trusted != trusted {
		return errors.New("an editor's own workspace trust decides for " + root + "; change it there")
	}
	return nil
}

func (s *server) reviewTrust(_ context.Context, p *wire.Selector) (wire.Outcome, error) {
	roots, err := s.selectRoots(p.Root)
	for _, root := range roots {
		s.raiseTrust(root, true)
	}
	return wire.Outcome{}, err
}

func (s *server) raiseTrust(root string, again bool) {
	asked := s.ws.At(root)
	trusted, known := asked.Trusted, asked.TrustKnown
	current := func() bool {
		view := s.ws.At(root)
		return view.Trusted == trusted && view.TrustKnown == known
	}
	s.raise(reviewKey{root: root}, again, current, func(ctx context.Context) error {
		answer, err := s.askAbout(ctx, root, &wire.Approval{
			Kind: wire.KindTrust, Title: "Do you trust " + displayed(filepath.Base(root)) + "?", Subject: display.NewText(root),
			Reason: "In a trusted folder, agents edit files and run its tests and builds without asking, which runs the folder's code. Until then, only reading runs unasked.",
			Choices: []wire.Choice{
				{ID: choiceTrust, Label: "Trust this folder", Key: "t", Allows: true, Covers: "Trusts it and its git worktrees, until you run `gatepost trust revoke`."},
				{ID: wire.Reject, Label: "Do not trust", Key: "r", Covers: "Edits, checks and git ask each time, and the folder's instructions are not passed to agents."},
			},
		})
		if err != nil {
			return err
		}
		return s.storeTrust(root, answer.Choice == choiceTrust)
	})
}

func trustSentence(root string, trusted bool) string {
	if trusted {
		return displayed(filepath.Base(root)) + " is trusted."
	}
	return displayed(filepath.Base(root)) + " is not trusted."
}

package server

import (
	"context"
	"crypto/rand"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"gatepost/rpc/approval"
	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/file"
	"gatepost/workspace/preview"
	"gatepost/workspace/settings"
)

// The ids of the choices of a review, besides wire.Reject.
const (
	choiceTrust  = "trust"
	choiceAccept = "accept"
)

// reviews are the questions that the window asks on its own account: whether
// to trust a root, and whether to accept what its files would loosen.
type reviews struct {
	mu     sync.Mutex
	raised map[reviewKey]*review // answered ones too, so that none is asked twice
}

// reviewKey is a root, with exactly the content in question unless it is about trust.
type reviewKey struct {
	root    string
	content settings.Pending
}

type review struct {
	open     context.Context
	withdraw context.CancelCauseFunc
	// current reports whether the question still stands.
	current func() bool
}

// raise asks unless the same question is open or, without again, was ever asked.
func (s *server) raise(key reviewKey, again bool, current func() bool, ask func(context.Context) error) {
	s.reviews.mu.Lock()
	defer s.reviews.mu.Unlock()
	if old := s.reviews.raised[key]; old != nil && (old.open.Err() == nil || !again) {
		return
	}
	r := &review{current: current}
	r.open, r.withdraw = context.WithCancelCause(s.ctx)
	s.reviews.raised[key] = r
	s.background(func() {
		defer r.withdraw(nil)
		if err := ask(r.open); err != nil && r.open.Err() == nil && !errors.Is(err, approval.ErrEditorLost) {
			s.warn(err.Error())
		}
	})
}

// offerReviews brings the open questions in line with the disk.
func (s *server) offerReviews() {
	roots := s.rootList()
	s.reviews.mu.Lock()
	for key, r := range s.reviews.raised {
		if r.open.Err() == nil && (!slices.Contains(roots, key.root) || !r.current()) {
			r.withdraw(errors.New("It has changed meanwhile")) //nolint:staticcheck // shown as a sentence
			delete(s.reviews.raised, key)
		}
	}
	s.reviews.mu.Unlock()
	for _, root := range roots {
		if s.client != nil && s.client.TrustPrompt && !s.ws.At(root).TrustKnown {
			s.raiseTrust(root, false)
		}
		for _, content := range s.pendingSettings(root) {
			s.raiseContent(root, content, false, s.pendingSettings)
		}
	}
}

// selectRoots returns the root with a name, or with none all of them.
func (s *server) selectRoots(name string) ([]string, error) {
	roots := s.rootList()
	if name != "" {
		roots = slices.DeleteFunc(slices.Clone(roots), func(root string) bool { return root != file.RealOr(name) })
		if len(roots) == 0 {
			return nil, invalidParams(name + " is not a folder of this window")
		}
	} else if len(roots) == 0 {
		return nil, errors.New("this window has no folder open")
	}
	return roots, nil
}

func (s *server) pendingSettings(root string) []settings.Pending {
	if view := s.ws.At(root); view.Trusted {
		return view.Settings.Pending
	}
	return nil
}

// pendingContent adds the skills, which are offered only on request.
func (s *server) pendingContent(root string) []settings.Pending {
	view := s.ws.At(root)
	if !view.Trusted {
		return nil
	}
	pending := slices.Clone(view.Settings.Pending)
	for _, skill := range s.library.Resources(root).Skills {
		if len(skill.AllowedTools) == 0 {
			continue
		}
		if content, err := s.library.PendingSkill(view, skill.Name); err == nil {
			pending = append(pending, content)
		}
	}
	return pending
}

func (s *server) reviewSettings(_ context.Context, p *wire.Selector) (wire.Outcome, error) {
	roots, err := s.selectRoots(p.Root)
	outcome := wire.Outcome{Message: "No trusted folder has settings or skills that wait for acceptance."}
	for _, root := range roots {
		for _, content := range s.pendingContent(root) {
			s.raiseContent(root, content, true, s.pendingContent)
			outcome.Message = ""
		}
	}
	return outcome, err
}

// raiseContent offers content for as long as it is among what pending lists.
func (s *server) raiseContent(root string, content settings.Pending, again bool, pending func(root string) []settings.Pending) {
	key := reviewKey{root, content}
	key.content.Old = "" // accepting other content does not make this a new question
	current := func() bool { return slices.Contains(pending(root), content) }
	s.raise(key, again, current, func(ctx context.Context) error {
		name := s.shortName(content.File)
		if s.client == nil || !s.client.Approval {
			return errors.New(name + " would let agents do more without asking. To read and accept it, run `gatepost trust accept`.")
		}
		answer, err := s.askAbout(ctx, root, &wire.Approval{
			Kind: wire.KindSettings, Title: displayed(filepath.Base(root)) + " wants to loosen what agents may do", Subject: display.NewText(name),
			Reason:  "This file would let agents do more without asking. What it restricts applies already; the rest only if you accept it.",
			Preview: approval.Previews(nil, preview.Text(content.File, content.Old, content.New)),
			Choices: []wire.Choice{
				{ID: choiceAccept, Label: "Accept", Key: "a", Allows: true, Covers: "Applies exactly this content in this project. Any other asks again."},
				{ID: wire.Reject, Label: "Not now", Key: "r", Covers: "Keeps only what the file restricts."},
			},
		})
		if err != nil || answer.Choice != choiceAccept {
			return err
		}
		defer s.reloaded()
		return s.ws.At(root).Accept(content)
	})
}

// askAbout completes an approval about a root, and waits for the answer.
func (s *server) askAbout(ctx context.Context, root string, a *wire.Approval) (wire.Answer, error) {
	a.ID = rand.Text()
	a.Worktree = displayed(filepath.Base(root))
	a.Explanation = approval.Explain(a)
	return s.approvals.Ask(ctx, a, nil)
}

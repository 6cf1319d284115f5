package library

import (
	"context"
	"errors"

	"gatepost/workspace/instructions"
)

// Refresh downloads the https instructions whose copies are too old, and
// reports whether any changed. It can take 5 seconds, so no decision waits for it.
func (l *Library) Refresh(ctx context.Context) (changed bool, err error) {
	return instructions.Refresh(ctx, l.instructionScope(l.ws.At("")), func(context.Context, string) ([]byte, error) {
		return nil, errors.New("no HTTP client")
	})
}

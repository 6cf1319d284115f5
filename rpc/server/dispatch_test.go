package server

import (
	"context"
	"errors"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
)

func TestAPanicIsAnErrorThatQuotesNothing(t *testing.T) {
	_, err := run(t.Context(), func(context.Context, []byte) (any, error) { panic("a secret") }, nil)
	if !errors.Is(err, jsonrpc2.ErrInternal) || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
}

package redact_test

import (
	"strings"
	"testing"

	"gatepost/policy/redact"
	"gatepost/workspace/fixture"
)

func TestSourceCodeIsLeftAlone(t *testing.T) {
	var r *redact.Redactor
	for line := range strings.Lines(string(fixture.GoSource(t, 8<<20))) {
		expect(t, r.Output(line), line)
	}
}

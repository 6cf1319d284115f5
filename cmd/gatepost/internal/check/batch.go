package check

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"gatepost/policy"
	"gatepost/workspace/file"
)

// Batch reads one call a line and writes one decision a line, and returns the
// most severe verdict. Blank lines are skipped, and a line that is not a call is
// denied. Each answer is written before the next line is read.
func (c *Checker) Batch(input io.Reader, output io.Writer) (policy.Verdict, error) {
	in := bufio.NewReader(input)
	worst := policy.Allow
	for {
		d, err := c.judgeNext(in)
		if errors.Is(err, io.EOF) {
			return worst, nil
		}
		if err == nil {
			err = c.WriteJSON(output, d)
		}
		if err != nil {
			return worst, err
		}
		if d.Decision.Rank() > worst.Rank() {
			worst = d.Decision
		}
	}
}

// judgeNext decides the next line that is not blank. The error is the reader's,
// and io.EOF when no such line is left.
func (c *Checker) judgeNext(in *bufio.Reader) (policy.Decision, error) {
	for {
		line, err := file.ReadLine(in, policy.MaxMessage)
		if errors.Is(err, file.ErrLongLine) {
			return policy.BadInput(err), nil
		}
		if text := strings.TrimSpace(file.Decode(line)); text != "" {
			return c.judgeJSON(text), nil
		}
		if err != nil {
			return policy.Decision{}, err
		}
	}
}

func (c *Checker) judgeJSON(text string) policy.Decision {
	var call policy.Call
	if err := call.UnmarshalJSON([]byte(text)); err != nil {
		return policy.BadInput(err)
	}
	return c.Judge(&call)
}

// Package check answers calls for a person or a script, and changes nothing.
package check

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatepost/policy"
	"gatepost/policy/redact"
	"gatepost/workspace"
)

// Checker judges calls outside any session.
type Checker struct {
	Workspace *workspace.Workspace
	Engine    *policy.Engine
	// Cwd is the directory of a call that names none.
	Cwd     string
	Session policy.Session

	redactor *redact.Redactor
	built    time.Time
}

// Judge decides one call. The decision is not yet redacted.
func (c *Checker) Judge(call *policy.Call) policy.Decision {
	c.place(call)
	return c.Engine.Evaluate(call, &c.Session)
}

func (c *Checker) place(call *policy.Call) {
	if call.Cwd == "" {
		call.Cwd = c.Cwd
	}
}

// Redactor hides the secrets of the checked root. It is read again every second.
func (c *Checker) Redactor() *redact.Redactor {
	if time.Since(c.built) > time.Second {
		view := c.Workspace.At(c.Cwd)
		c.redactor, c.built = redact.New(view.Settings.Secrets.Words, c.Engine.KnownSecretFiles(view)), time.Now()
	}
	return c.redactor
}

// AppendJSON appends a decision as one redacted line.
func (c *Checker) AppendJSON(line []byte, d policy.Decision) []byte {
	d = d.Redacted(c.Redactor())
	buffer := bytes.NewBuffer(line)
	// Nothing in a decision can fail to encode, once invalid UTF-8 is allowed for.
	_ = json.MarshalWrite(buffer, &d, jsontext.AllowInvalidUTF8(true))
	return append(buffer.Bytes(), '\n')
}

// Batch reads one call a line and writes one decision a line, and returns the
// most severe verdict. Blank lines are skipped. Each answer is written before
// waiting for more input.
func (c *Checker) Batch(in io.Reader, out io.Writer) (policy.Verdict, error) {
	b := &batch{Checker: c, in: bufio.NewReaderSize(in, 256<<10), out: bufio.NewWriterSize(out, 64<<10), worst: policy.Allow, done: make(chan error, 1)}
	go b.work(0)
	tick := time.NewTicker(50 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case err := <-b.done:
			return b.worst, err
		case <-tick.C:
			b.replaceIfHung()
		}
	}
}

// batch has one worker at a time. One that hangs in the file system is left behind.
type batch struct {
	*Checker
	in   *bufio.Reader
	out  *bufio.Writer
	done chan error

	mu     sync.Mutex
	worker int
	since  time.Time // when the call being judged began; zero between calls
	worst  policy.Verdict
	line   []byte
}

func (b *batch) replaceIfHung() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.since.IsZero() && time.Since(b.since) > policy.Timeout {
		b.answer(policy.TimedOut())
		b.worker++
		go b.work(b.worker)
	}
}

func (b *batch) answer(d policy.Decision) {
	if b.since = (time.Time{}); d.Decision.Rank() > b.worst.Rank() {
		b.worst = d.Decision
	}
	b.line = b.AppendJSON(b.line[:0], d)
	_, _ = b.out.Write(b.line) // the next Flush reports an error
}

func (b *batch) work(id int) {
	calls := b.Engine.NewBatch()
	for {
		next, _ := b.in.Peek(b.in.Buffered())
		waits := bytes.IndexByte(next, '\n') < 0
		if waits {
			if err := b.out.Flush(); err != nil {
				b.done <- err
				return
			}
		}
		line, err := readLine(b.in)
		if waits {
			calls.Arrived()
		}
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(line) > 0 || errors.Is(err, errTooLong) {
			if !b.judge(id, calls, line, err) {
				return
			}
		}
		if err != nil && !errors.Is(err, errTooLong) {
			if errors.Is(err, io.EOF) {
				err = b.out.Flush()
			}
			b.done <- err
			return
		}
	}
}

// judge answers one line, and reports whether this is still the batch's worker.
func (b *batch) judge(id int, calls *policy.Batch, line []byte, readErr error) bool {
	b.mu.Lock()
	b.since = time.Now()
	b.mu.Unlock()
	var call policy.Call
	var d policy.Decision
	if errors.Is(readErr, errTooLong) {
		d = policy.BadInput(readErr)
	} else if err := call.UnmarshalJSON(line); err != nil {
		d = policy.BadInput(err)
	} else {
		b.place(&call)
		d = calls.Evaluate(&call, &b.Session)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.worker == id {
		b.answer(d)
	}
	return b.worker == id
}

var errTooLong = errors.New("the line is longer than the limit of 32 MiB")

// readLine returns the next line, which lasts until the next read. One that is too long is skipped.
func readLine(in *bufio.Reader) ([]byte, error) {
	line, err := in.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return line, err
	}
	long, size := bytes.Clone(line), len(line)
	for errors.Is(err, bufio.ErrBufferFull) {
		line, err = in.ReadSlice('\n')
		if size += len(bytes.TrimRight(line, "\r\n")); size <= policy.MaxMessage {
			long = append(long, line...)
		}
	}
	if size > policy.MaxMessage {
		return nil, errTooLong
	}
	return long, err
}

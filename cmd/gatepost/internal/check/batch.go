package check

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"runtime"
	"sync"
	"time"

	"gatepost/policy"
	"gatepost/policy/redact"
	"gatepost/workspace/file"
)

// GCPercent suits a process that runs a Batch. Little stays alive, so with the
// usual setting a quarter of the time would go to collecting.
const GCPercent = 400

const (
	maxWorkers = 4
	// linesPerWorker is the fewest lines that are worth another worker.
	linesPerWorker = 16
)

// Batch reads one call a line and writes one decision a line, and returns the
// most severe verdict. Blank lines are skipped. Every call that has arrived is
// answered before waiting for more.
func (c *Checker) Batch(input io.Reader, output io.Writer) (policy.Verdict, error) {
	in, out := bufio.NewReaderSize(input, 1<<20), bufio.NewWriterSize(output, 64<<10)
	b, worst := &batch{Checker: c, done: make(chan struct{}, 1)}, policy.Allow
	for {
		err := b.read(in)
		b.judgeAll()
		for i := range b.jobs {
			if job := &b.jobs[i]; job.verdict.Rank() > worst.Rank() {
				worst = job.verdict
			}
			_, _ = out.Write(b.jobs[i].answer) // Flush reports an error
		}
		if failed := out.Flush(); failed != nil || errors.Is(err, io.EOF) {
			return worst, failed
		} else if err != nil {
			return worst, err
		}
	}
}

// batch shares the calls that have arrived among a few workers.
type batch struct {
	*Checker
	done chan struct{} // signals that no job is left open

	mu         sync.Mutex
	jobs       []job
	next, open int
	workers    []*worker
}

type job struct {
	line    []byte
	err     error // why the line could not be read
	answer  []byte
	verdict policy.Verdict
}

type worker struct {
	calls   *policy.Batch
	running bool
	job     *job      // the one being judged, if any
	since   time.Time // when that began
	// abandoned is set for a worker that hung in the file system.
	abandoned bool
}

// read waits for one line, and takes all that are there by then.
func (b *batch) read(in *bufio.Reader) (err error) {
	var jobs []job
	for more := true; more && err == nil; {
		var line []byte
		line, err = file.ReadLine(in, policy.MaxMessage)
		if errors.Is(err, file.ErrLongLine) {
			jobs, err = append(jobs, job{err: errors.New("the line is longer than the limit of 32 MiB")}), nil
		} else {
			line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
			if len(line) > 0 {
				jobs = append(jobs, job{line: bytes.Clone(line)})
			}
		}
		waiting, _ := in.Peek(in.Buffered())
		more = bytes.IndexByte(waiting, '\n') >= 0
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.jobs, b.next, b.open = jobs, 0, len(jobs)
	return err
}

func (b *batch) judgeAll() {
	if len(b.jobs) == 0 {
		return
	}
	redactor := b.Redactor()
	tick := time.NewTicker(50 * time.Millisecond)
	defer tick.Stop()
	for {
		b.supervise(redactor)
		select {
		case <-b.done:
			return
		case <-tick.C:
		}
	}
}

// supervise answers for the workers that hang, and starts those that are needed.
func (b *batch) supervise(redactor *redact.Redactor) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for i := range min(runtime.GOMAXPROCS(0), maxWorkers, 1+len(b.jobs)/linesPerWorker) {
		if i == len(b.workers) {
			b.workers = append(b.workers, &worker{calls: b.Engine.NewBatch()})
		}
		if w := b.workers[i]; w.job != nil && time.Since(w.since) > policy.Timeout {
			b.finish(w, policy.Deny, AppendJSON(nil, policy.TimedOut(), redactor))
			w.abandoned, b.workers[i] = true, &worker{calls: b.Engine.NewBatch()}
		}
		if w := b.workers[i]; !w.running && b.next < len(b.jobs) {
			w.running = true
			w.calls.Arrived()
			go b.work(w, redactor)
		}
	}
}

// finish needs the lock.
func (b *batch) finish(w *worker, verdict policy.Verdict, answer []byte) {
	w.job.verdict, w.job.answer, w.job = verdict, answer, nil
	b.open--
	if b.open == 0 {
		b.done <- struct{}{}
	}
}

func (b *batch) work(w *worker, redactor *redact.Redactor) {
	var answers []byte
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.next < len(b.jobs) {
		job := &b.jobs[b.next]
		w.job, w.since, b.next = job, time.Now(), b.next+1
		b.mu.Unlock()

		d := b.decide(w, job)
		answers = answers[len(answers):]
		if cap(answers) < 4<<10 {
			answers = make([]byte, 0, 64<<10)
		}
		answers = AppendJSON(answers, d, redactor)

		b.mu.Lock()
		if w.abandoned {
			return
		}
		b.finish(w, d.Decision, answers)
	}
	w.running = false
}

func (b *batch) decide(w *worker, job *job) policy.Decision {
	var call policy.Call
	if job.err != nil {
		return policy.BadInput(job.err)
	} else if err := call.UnmarshalJSON(job.line); err != nil {
		return policy.BadInput(err)
	}
	b.place(&call)
	return w.calls.Evaluate(&call, &b.Session)
}

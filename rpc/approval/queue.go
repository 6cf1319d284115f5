// Package approval puts a question to the user: it words the question and its
// choices, makes its preview, and waits for the answer.
package approval

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"time"

	"gatepost/rpc/wire"
)

// The limits on pending approvals.
const (
	maxPending      = 100       // for one session
	maxPendingBytes = 256 << 20 // in all
	maxPreviewing   = 4         // previews being made at once
)

// Asker puts approvals in front of the user.
type Asker interface {
	// Ask blocks until the user answers or ctx ends; context.Cause then says why
	// the approval is withdrawn. Any other error means that the editor is lost.
	// Each value from updates is the same approval with a newer preview or newer warnings.
	Ask(ctx context.Context, approval *wire.Approval, updates <-chan *wire.Approval) (wire.Answer, error)
}

// Queue holds the approvals that wait in one editor. It is safe for concurrent use.
type Queue struct {
	asker      Asker
	now        func() time.Time
	previewing chan struct{} // holds a token for each preview being made

	mu      sync.Mutex
	pending map[string]int // by session
	bytes   int
	// previewBytes are apart, so that a preview never changes a verdict.
	previewBytes int
	unsaved      []string
	// unsavedChanged is closed, and replaced, whenever unsaved is set.
	unsavedChanged chan struct{}
}

// NewQueue returns a Queue whose approvals expire by the wall clock now.
func NewQueue(asker Asker, now func() time.Time) *Queue {
	return &Queue{asker: asker, now: now, previewing: make(chan struct{}, maxPreviewing), pending: map[string]int{}, unsavedChanged: make(chan struct{})}
}

// NewID returns a random name for an approval, or for what an answer makes.
func NewID() string { return strings.ToLower(rand.Text()[:12]) }

// Admit makes room for one approval of a session, or names the limit that it would pass.
func (q *Queue) Admit(session string, bytes int) (release func(), err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.pending[session] >= maxPending {
		return nil, fmt.Errorf("%d approvals are pending in this session, which is the limit", maxPending)
	}
	if q.bytes+bytes > maxPendingBytes {
		return nil, fmt.Errorf("pending approvals would hold more than the limit of %d MiB", maxPendingBytes>>20)
	}
	q.pending[session]++
	q.bytes += bytes
	return func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.bytes -= bytes
		q.pending[session]--
		if q.pending[session] == 0 {
			delete(q.pending, session)
		}
	}, nil
}

// admitPreview counts the bytes of a preview until ctx ends, if there is room for them.
func (q *Queue) admitPreview(ctx context.Context, bytes int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.bytes+q.previewBytes+bytes > maxPendingBytes {
		return false
	}
	q.previewBytes += bytes
	context.AfterFunc(ctx, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.previewBytes -= bytes
	})
	return true
}

package instructions

import (
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"gatepost/workspace/file"
	"gatepost/workspace/state"
)

// MaxRemoteBytes is the size of the largest remote entry.
const MaxRemoteBytes = 64 << 10

const (
	remoteTimeout = 5 * time.Second
	remoteAge     = 10 * time.Minute
	// retryAge is how soon a failed download is tried again.
	retryAge = time.Minute
)

// remoteCopy is what is stored for one URL.
type remoteCopy struct {
	// Text is the last good download; nil before the first.
	Text  *string   `json:"text,omitzero"`
	Tried time.Time `json:"tried"`
	// Failure says why the last try failed, if it did.
	Failure string `json:"failure,omitempty"`
}

func (s *Scope) copyOf(address string) state.Versioned[remoteCopy] {
	return state.Versioned[remoteCopy]{Path: filepath.Join(s.Dirs.State, "instructions-remote", digest(address)+".json"), Version: 1, Cache: true}
}

func isURL(pattern string) bool { return strings.Contains(pattern, "://") }

// remoteName checks that a URL entry may be fetched, and returns a name for it
// that holds no credentials.
func remoteName(e Entry) (string, error) {
	u, err := url.Parse(e.Pattern)
	switch {
	case e.Project:
		return "", errors.New("a project cannot name a URL; put it in your own settings")
	case err != nil || u.Scheme != "https" || u.Host == "":
		return "", errors.New("only https:// addresses are fetched")
	case u.RawQuery != "":
		return "https://" + u.Host + u.EscapedPath() + "#" + digest(e.Pattern)[:6], nil
	}
	return "https://" + u.Host + u.EscapedPath(), nil
}

// remote loads the stored copy of an entry. Its @ lines are not followed.
func (l *loader) remote(e Entry) {
	name, err := remoteName(e)
	if err != nil {
		l.problem(e.At, "this instructions entry is blocked: %v", err)
		return
	}
	copyFile := l.copyOf(e.Pattern)
	l.stamp(copyFile.Path)
	stored, err := copyFile.Load()
	switch {
	case err != nil:
		l.problem(e.At, "this instructions entry is not loaded: %v", err)
	case stored.Text == nil && stored.Failure == "":
		l.note(e.At, "this instructions entry is not downloaded yet")
	case stored.Text == nil:
		l.problem(e.At, "this instructions entry could not be downloaded: %s", stored.Failure)
	case stored.Failure != "":
		l.problem(e.At, "this instructions entry could not be refreshed, so its last copy is used: %s", stored.Failure)
	}
	if err == nil && stored.Text != nil && l.versions[name] == "" && !l.full(name, e.At) {
		l.add(Source{Path: name, Origin: Remote}, file.UnixLines(*stored.Text), e.At)
	}
}

// fetchFunc downloads at most MaxRemoteBytes from an https address, staying on
// https. Its errors do not quote the address.
type fetchFunc func(ctx context.Context, address string) ([]byte, error)

// refreshAll downloads the remote entries whose copies are too old, and reports
// whether any text changed. A failed download keeps the last copy, and shows
// among load's problems. The error is about storing the copies.
func refreshAll(ctx context.Context, scope *Scope, fetch fetchFunc) (changed bool, err error) {
	if scope.Off {
		return false, nil
	}
	var (
		group sync.WaitGroup
		mu    sync.Mutex
	)
	for _, e := range scope.Entries {
		if _, err := remoteName(e); err != nil {
			continue
		}
		group.Go(func() {
			differs, failure := scope.refresh(ctx, e.Pattern, fetch)
			mu.Lock()
			defer mu.Unlock()
			changed = changed || differs
			err = errors.Join(err, failure)
		})
	}
	group.Wait()
	return changed, err
}

func (s *Scope) refresh(ctx context.Context, address string, fetch fetchFunc) (changed bool, err error) {
	copyFile := s.copyOf(address)
	stored, err := copyFile.Load()
	age := time.Since(stored.Tried)
	if err != nil || 0 <= age && (age < retryAge || age < remoteAge && stored.Failure == "") {
		return false, err
	}
	limited, cancel := context.WithTimeout(ctx, remoteTimeout)
	defer cancel()
	data, failure := fetch(limited, address)
	if ctx.Err() != nil {
		return false, nil
	}
	err = copyFile.Update(func(c *remoteCopy) error {
		c.Tried, c.Failure = time.Now(), ""
		if failure != nil {
			c.Failure = strings.ToValidUTF8(failure.Error(), "\uFFFD")
			return nil
		}
		text := strings.ToValidUTF8(file.Decode(data), "\uFFFD")
		changed = c.Text == nil || *c.Text != text
		c.Text = &text
		return nil
	})
	return changed, err
}

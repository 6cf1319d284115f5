package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"os"
	"os/exec"
	"strings"

	"gatepost/policy/effect"
	"gatepost/workspace/file"
)

// maxHashed is the largest file that is identified by its content, rather than by its size and time.
const maxHashed = 4 << 20

// Fingerprint identifies the action that a decision was about, as the disk is now.
func (e *Engine) Fingerprint(call *Call, session *Session, d Decision) Fingerprint {
	if session == nil {
		session = &Session{}
	}
	return fingerprint(call, session, d.Parts)
}

// digest is the fingerprint of the call being judged.
func (j *judge) digest() string {
	if j.fingerprint == "" {
		j.fingerprint = fingerprint(j.call, j.session, j.trace.Parts).Digest
	}
	return j.fingerprint
}

// fingerprint hashes a call with the programs and files that it depends on. Stored grants hold the
// digest, so what goes into it, and in which order, must not change.
func fingerprint(call *Call, session *Session, parts []effect.Part) Fingerprint {
	h, in := sha256.New(), &call.Input
	complete := len(parts) > 0
	hashTexts(h, call.Tool, call.Subject(), call.Cwd, in.Shell, in.Pattern, in.Glob, string(in.Arguments), session.Environment)
	if in.Content != nil {
		hashTexts(h, *in.Content)
	}
	for _, edit := range in.Edits {
		hashTexts(h, edit.Old, edit.New, fmt.Sprint(edit.All))
	}
	seen := map[string]bool{}
	identify := func(path string, content bool) {
		if !seen[path] {
			seen[path] = true
			hashFile(h, path, content)
		}
	}
	var read []string
	for i := range parts {
		part := &parts[i]
		hashTexts(h, part.Argv...)
		if len(part.Argv) > 0 && !strings.Contains(part.Argv[0], "/") && !seen[part.Argv[0]] {
			seen[part.Argv[0]] = true
			if path, err := exec.LookPath(part.Argv[0]); err == nil {
				identify(path, false)
			}
		}
		for _, e := range part.Effects {
			hashTexts(h, e.Real)
			if e.Blind != 0 && (!e.Own || part.Unknown) {
				complete = false
			}
			isTaskFile := e.Op == effect.Load && e.Reach == nil && part.TaskName != ""
			isEdited := classOf(call.Tool) == writeTool && e.Real != ""
			switch {
			case e.Op == effect.Run || isTaskFile || isEdited:
				identify(e.Real, true)
			case e.Op == effect.Read && e.Reach == nil:
				read = append(read, e.Real)
			case e.Own && e.Blind&effect.BlindRun != 0:
				// The code that it runs may come from any file read so far.
				for _, path := range read {
					identify(path, true)
				}
				read = nil
			}
		}
	}
	return Fingerprint{Digest: hex.EncodeToString(h.Sum(nil)), Complete: complete}
}

func hashTexts(h hash.Hash, texts ...string) {
	for _, text := range texts {
		_, _ = fmt.Fprintf(h, "%d:%s", len(text), text)
	}
}

func hashFile(h hash.Hash, path string, content bool) {
	if content {
		if data, _, err := file.ReadBytes(path, maxHashed); err == nil {
			hashTexts(h, string(data))
			return
		}
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		_, _ = fmt.Fprint(h, file.RealOr(path), info.Size(), info.ModTime().UnixNano())
	}
}

// Fingerprint identifies an action: its text, directory and environment, and
// the identity of the scripts and programs it runs or the files it changes.
type Fingerprint struct {
	Digest string `json:"digest"`
	// Complete is false when the call runs something that could not be identified.
	Complete bool `json:"complete"`
}

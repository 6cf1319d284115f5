// Package redact replaces secrets in text with [REDACTED].
//
// It serves two kinds of reader. People and logs get String and JSON, which hide
// whatever is given as a password or token. Agents get Output, OutputJSON and
// Writer, which also require such a value to look like a credential, because an
// agent edits files from what it has read.
package redact

import (
	"slices"
	"strings"
	"sync"
)

// Mark stands in for each secret.
const Mark = "[REDACTED]"

// Notice explains Mark to an agent in whose tool output it was put.
const Notice = "Gatepost shows " + Mark + " in place of a secret in this output. The real value is unchanged where it came from: " +
	"do not write the mark to a file, and leave such lines out of your edits."

// Redactor finds secrets. It is safe for concurrent use. A nil
// Redactor knows the built-in formats only.
type Redactor struct {
	anchors []anchor
	tiny    []anchor                // for the words that are too short for a bucket
	public  func(value string) bool // see Except; may be nil
	// sieve is built for the first long text: a short one is scanned in less time than that takes.
	sieve     *sieve
	sieveOnce sync.Once
	// buckets chains anchors by their first three bytes; values are indexes plus one.
	buckets [1 << bucketBits]int32
}

// New returns a Redactor that also hides words, and the values found in files.
// A file that cannot be read as text contributes nothing.
func New(words []string, files []File) *Redactor {
	var lines, values []string
	for _, word := range words {
		for line := range strings.Lines(word) {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	for _, file := range files {
		values = append(values, file.values()...)
	}
	slices.Sort(values)
	values = slices.Compact(values)

	r := &Redactor{anchors: make([]anchor, 0, len(tokenFormats)+len(contextRules)+len(secretCommands)+len(lines)+len(values))}
	for i := range tokenFormats {
		r.add(anchor{text: tokenFormats[i].prefix, format: &tokenFormats[i]})
	}
	for _, rule := range contextRules {
		r.add(anchor{text: rule.text, context: rule.match})
	}
	for i := range secretCommands {
		r.add(anchor{text: secretCommands[i].text, command: &secretCommands[i]})
	}
	var literals []literal
	for _, word := range lines {
		literals = appendForms(literals, word, "")
	}
	for _, value := range values {
		literals = appendForms(literals, value, value)
	}
	r.addLiterals(literals)
	return r
}

// Except makes r leave alone the values for which public is true, and returns r.
// Known token formats and words stay hidden. public is asked each time a value
// is about to be hidden, from any goroutine. Call Except before r is used.
func (r *Redactor) Except(public func(value string) bool) *Redactor {
	r.public = public
	return r
}

var (
	builtinOnce sync.Once
	builtin     *Redactor
)

func (r *Redactor) orBuiltin() *Redactor {
	if r != nil {
		return r
	}
	builtinOnce.Do(func() { builtin = New(nil, nil) })
	return builtin
}

// String cleans text for a person or a record: a command, a reason, a prompt.
// Command separators and substitutions stay visible.
func (r *Redactor) String(text string) string { return r.clean(text, true) }

// Output cleans text that an agent will read.
func (r *Redactor) Output(text string) string { return r.clean(text, false) }

func (r *Redactor) clean(text string, eager bool) string {
	r = r.orBuiltin()
	if len(text) < longText && !r.mayHoldAnchor(text) {
		return text
	}
	s := r.find(text, eager)
	if len(s.spans) == 0 {
		return text
	}
	out, _ := s.render(make([]byte, 0, len(text)), cursor{}, len(text))
	return string(out)
}

// find scans a whole text.
func (r *Redactor) find(text string, eager bool) *scanner {
	s := &scanner{Redactor: r.orBuiltin(), text: []byte(text), eager: eager}
	s.scan(0)
	return s
}

// Package redact replaces secrets in text with [REDACTED].
//
// It serves two kinds of reader. People and logs get String and JSON, which hide
// whatever is given as a password or token. Agents get Output, OutputJSON and
// Writer, which also require such a value to look like a credential, because an
// agent edits files from what it has read.
package redact

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Mark stands in for each secret.
const Mark = "[REDACTED]"

// Redactor finds secrets. It is safe for concurrent use. A nil
// Redactor knows the built-in formats only.
type Redactor struct {
	anchors []anchor
	tiny    []string // words too short to be anchors
	// sieve is built for the first long text: a short one is scanned in less time than that takes.
	sieve     *sieve
	sieveOnce sync.Once
	// buckets chains anchors by their first three bytes; values are indexes plus one.
	buckets [1 << bucketBits]int32
}

// New returns a Redactor that also hides words, and the values found in files.
// A file that cannot be read as text contributes nothing.
func New(words, files []string) *Redactor {
	var literals []string
	for _, word := range words {
		for line := range strings.Lines(word) {
			literals = append(literals, strings.TrimSpace(line))
		}
	}
	for _, file := range files {
		literals = append(literals, fileValues(file)...)
	}
	for _, literal := range literals {
		if !allOf(literal, alnum|dash) {
			quoted := strconv.Quote(literal)
			literals = append(literals, quoted[1:len(quoted)-1], url.QueryEscape(literal))
		}
	}
	slices.Sort(literals)
	literals = slices.Compact(literals)

	r := &Redactor{anchors: make([]anchor, 0, len(tokenFormats)+len(contextRules)+len(literals))}
	for i := range tokenFormats {
		r.add(anchor{text: tokenFormats[i].prefix, format: &tokenFormats[i]})
	}
	for _, rule := range contextRules {
		r.add(anchor{text: rule.text, context: rule.match})
	}
	for _, literal := range literals {
		if len(literal) >= gramSize {
			r.add(anchor{text: literal[:min(len(literal), maxMatch)]})
		} else if literal != "" {
			r.tiny = append(r.tiny, literal)
		}
	}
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
	if r = r.orBuiltin(); len(text) < longText && !r.anchored(text) {
		return text
	}
	s := scanner{Redactor: r, text: []byte(text), eager: eager}
	s.scan(0)
	if len(s.spans) == 0 {
		return text
	}
	out, _ := s.render(make([]byte, 0, len(text)), cursor{}, len(text))
	return string(out)
}

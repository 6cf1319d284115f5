package redact

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// JSON applies String to every string in a JSON value, and hides the values of
// members with secret names. A value without secrets is returned as it is.
// Input that is not JSON is cleaned as text.
func (r *Redactor) JSON(value []byte) []byte { return r.cleanJSON(value, true) }

// OutputJSON is JSON for a value that an agent will read; see Output.
func (r *Redactor) OutputJSON(value []byte) []byte { return r.cleanJSON(value, false) }

func (r *Redactor) cleanJSON(data []byte, eager bool) []byte {
	out, err := mapStrings(data, func(name, value string) string {
		if secretName(name) && credential(value, inCode, eager) {
			return Mark
		}
		return r.clean(value, eager)
	})
	if err != nil {
		return []byte(r.clean(string(data), eager))
	}
	return out
}

// mapStrings replaces each string in data and leaves every other byte alone.
// name is the member that holds the string, or the --flag before it in an array.
func mapStrings(data []byte, replace func(name, value string) string) ([]byte, error) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var out []byte
	copied, name := 0, ""
	for {
		before := int(dec.InputOffset())
		token, err := dec.ReadToken()
		if errors.Is(err, io.EOF) && out == nil {
			return data, nil
		} else if errors.Is(err, io.EOF) {
			return append(out, data[copied:]...), nil
		} else if err != nil {
			return nil, err
		}
		if token.Kind() != '"' {
			name = ""
			continue
		}
		value := token.String()
		if changed := replace(name, value); changed != value {
			start := before + bytes.IndexByte(data[before:], '"')
			out, _ = jsontext.AppendQuote(append(out, data[copied:start]...), changed)
			copied = int(dec.InputOffset())
		}
		name = ""
		if kind, n := dec.StackIndex(dec.StackDepth()); kind == '{' && n%2 == 1 || kind == '[' && strings.HasPrefix(value, "--") {
			name = value
		}
	}
}

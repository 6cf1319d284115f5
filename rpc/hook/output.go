package hook

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// span locates a string, with its quotes, in a tool's result.
type span struct{ start, end int }

// outputTexts returns the string values of a tool's result, and where they are.
// Labels and encoded images are left out: changing them only breaks the result.
func outputTexts(result jsontext.Value) (texts []string, spans []span) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(result))
	name := ""
	for {
		if dec.PeekKind() != '"' {
			if _, err := dec.ReadToken(); err != nil {
				return texts, spans
			}
			continue
		}
		value, err := dec.ReadValue()
		if err != nil {
			return texts, spans
		}
		text, end := unquote(value), int(dec.InputOffset())
		if kind, length := dec.StackIndex(dec.StackDepth()); kind == '{' && length%2 == 1 {
			name = text
		} else if text != "" && !isLabel(name, text) && !encodedImage(name, text) {
			texts, spans = append(texts, text), append(spans, span{end - len(value), end})
		}
	}
}

func isLabel(name, text string) bool {
	return name == "type" && (text == "text" || text == "image")
}

func encodedImage(name, text string) bool {
	const shortest = 4096
	return (name == "base64" || name == "data" || name == "image_url") && len(text) > shortest && !strings.ContainsAny(text, " \n\"")
}

// replaceTexts returns result with texts in the place of those at spans.
func replaceTexts(result jsontext.Value, spans []span, texts []string) jsontext.Value {
	out, done := make([]byte, 0, len(result)), 0
	for i, s := range spans {
		out = append(out, result[done:s.start]...)
		out = append(out, quote(texts[i])...)
		done = s.end
	}
	return append(out, result[done:]...)
}

// withheld returns result, in its shape, with the notice in place of every text.
func withheld(result jsontext.Value, notice string) jsontext.Value {
	texts, spans := outputTexts(result)
	for i, s := range spans {
		if !isKind(result[:s.start], texts[i]) {
			texts[i] = notice
		}
	}
	return replaceTexts(result, spans, texts)
}

// isKind reports whether text, which follows before, says what kind of result
// this is. Claude Code ignores a replacement in which that is not a word it knows.
func isKind(before []byte, text string) bool {
	before = bytes.TrimRight(before, ": \t\r\n")
	named := func(name string) bool { return bytes.HasSuffix(before, []byte(`"`+name+`"`)) }
	return (named("type") || named("mode") || named("status")) && len(text) <= 24 && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz_") == ""
}

// asText renders a result for an agent that can only replace it with text.
func asText(result jsontext.Value) string {
	if result.Kind() == '"' {
		return unquote(result)
	}
	return string(result)
}

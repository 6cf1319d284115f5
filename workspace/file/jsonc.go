package file

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// JSONCError is the error for text that is not JSON, even with comments and
// trailing commas. Its message may quote the text.
type JSONCError struct {
	Line    int // from 1
	message string
}

func (e *JSONCError) Error() string { return e.message }

// UnmarshalJSONC reads JSON that may have comments and trailing commas. Names
// may repeat, unless options say otherwise. Blank text leaves into as it is.
// The error is a *JSONCError, or else one of package json.
func UnmarshalJSONC(text string, into any, options ...json.Options) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	data, err := standardJSON(text)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into, jsontext.AllowDuplicateNames(true), json.JoinOptions(options...))
}

// standardJSON returns text without its comments and trailing commas.
func standardJSON(text string) ([]byte, error) {
	data := []byte(text + "\n") // the line end closes a last-line comment
	// Most files are plain JSON, which is much quicker to check than to parse.
	if jsontext.Value(data).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
		return data, nil
	}
	data, err := hujson.Standardize(data)
	if err != nil {
		// hujson gives the position only in its message.
		failure := &JSONCError{message: strings.TrimPrefix(err.Error(), "hujson: ")}
		_, _ = fmt.Sscanf(failure.message, "line %d", &failure.Line)
		return nil, failure
	}
	return data, nil
}

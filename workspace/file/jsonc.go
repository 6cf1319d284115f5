package file

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// UnmarshalJSONC reads JSON that may have comments, trailing commas and
// repeated names. Blank text leaves into as it is.
func UnmarshalJSONC(text string, into any) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	data, err := hujson.Standardize([]byte(text + "\n"))
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into, jsontext.AllowDuplicateNames(true))
}

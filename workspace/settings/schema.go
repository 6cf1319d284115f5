package settings

import _ "embed" // for Schema

// Schema is the JSON Schema of settings files. A test generates it from keys.
//
//go:embed schema.json
var Schema string

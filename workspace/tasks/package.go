package tasks

import (
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// manifest holds raw values, so that of a repeated key only the last counts, as
// in JavaScript.
type manifest struct {
	Name       jsontext.Value `json:"name"`
	Scripts    jsontext.Value `json:"scripts"`
	Workspaces jsontext.Value `json:"workspaces"`
}

func decodeJSON(data []byte, into any) bool {
	return json.Unmarshal(data, into, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) == nil
}

func readManifest(s *search, file string) (m manifest, ok bool) {
	text, ok := s.read(file)
	if ok && !decodeJSON([]byte(text), &m) {
		s.fail()
	}
	return m, ok
}

func findScript(s *search, file, dir, name string) bool {
	var m manifest
	if file != "" {
		m, _ = readManifest(s, file)
	} else {
		for dir := range upward(dir) {
			var ok bool
			file = filepath.Join(dir, "package.json")
			if m, ok = readManifest(s, file); ok {
				break
			}
		}
	}
	var scripts map[string]jsontext.Value
	if !decodeJSON(m.Scripts, &scripts) || scripts[name] == nil {
		return false
	}
	for _, key := range [...]string{"pre" + name, name, "post" + name} {
		var text string
		if scripts[key] != nil && !decodeJSON(scripts[key], &text) {
			s.opaque()
		}
		s.add(Body{Text: text, Dir: filepath.Dir(file), Main: key == name})
	}
	return true
}

package tasks

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatepost/workspace/file"
)

// manifest holds raw values, so that of a repeated key only the last counts, as
// in JavaScript.
type manifest struct {
	Name       jsontext.Value `json:"name"`
	Scripts    jsontext.Value `json:"scripts"`
	Workspaces jsontext.Value `json:"workspaces"`
	Wireit     jsontext.Value `json:"wireit"`
	Nx         jsontext.Value `json:"nx"`
}

func decodeJSON(data []byte, into any) bool {
	return json.Unmarshal(data, into, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) == nil
}

// decodeJSONFile also takes comments and trailing commas, as Bun, Deno and Nx do.
func decodeJSONFile(text string, into any) bool {
	return strings.TrimSpace(text) != "" && file.UnmarshalJSONC(text, into, jsontext.AllowInvalidUTF8(true)) == nil
}

func readManifest(s *search, file string) (m manifest, ok bool) {
	text, ok := s.read(file)
	if ok && !decodeJSONFile(text, &m) {
		s.fail()
	}
	return m, ok
}

func nearestManifest(s *search, dir string) (m manifest, file string) {
	for dir := range upward(dir) {
		file := filepath.Join(dir, "package.json")
		if m, ok := readManifest(s, file); ok {
			return m, file
		}
	}
	return m, ""
}

// scripts is nil for a package without any.
func (m manifest) scripts() (scripts map[string]jsontext.Value) {
	decodeJSON(m.Scripts, &scripts)
	return scripts
}

// Scripts returns the sorted names of the scripts of the package at or above realDir.
func Scripts(realDir string) []string {
	m, _ := nearestManifest(newSearch(""), realDir)
	return slices.Sorted(maps.Keys(m.scripts()))
}

// findScript adds a script of the package.json in file, or else of the nearest one to dir.
func findScript(s *search, file, dir, name string) bool {
	var m manifest
	if file != "" {
		m, _ = readManifest(s, file)
	} else {
		m, file = nearestManifest(s, dir)
	}
	scripts := m.scripts()
	if scripts[name] == nil {
		return false
	}
	for _, key := range [...]string{"pre" + name, name, "post" + name} {
		var text string
		if scripts[key] != nil && !decodeJSON(scripts[key], &text) {
			s.opaque()
		}
		if startsWireit(text) {
			addWireit(s, file, key, key == name)
		} else {
			s.add(Body{Text: text, Dir: filepath.Dir(file), Main: key == name})
		}
	}
	return true
}

package tasks

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"gatepost/workspace/display"
)

// table is a decoded object of TOML, JSON or YAML.
type table = map[string]any

// readTable decodes a file by its extension, and as TOML without a known one.
// It reports whether the file is there.
func readTable(s *search, file string) (t table, ok bool) {
	text, ok := s.read(file)
	if !ok {
		return nil, false
	}
	switch filepath.Ext(file) {
	case ".json", ".jsonc":
		if !decodeJSONFile(text, &t) {
			s.fail()
		}
	case ".yml", ".yaml":
		if yaml.Unmarshal([]byte(text), &t) != nil {
			s.fail()
		}
	default:
		t = decodeTOML(s, text)
	}
	return t, true
}

func decodeTOML(s *search, text string) (t table) {
	if text != "" && toml.Unmarshal([]byte(text), &t) != nil {
		s.fail()
	}
	return t
}

// nearestTable reads the first of names in dir or its nearest parent with one.
// file is empty if there is none.
func nearestTable(s *search, dir string, names ...string) (t table, file string) {
	for dir := range upward(dir) {
		for _, name := range names {
			file := filepath.Join(dir, name)
			if t, ok := readTable(s, file); ok {
				return t, file
			}
		}
	}
	return nil, ""
}

// asTable returns nil for a value that is no object.
func asTable(value any) table {
	mixed, ok := value.(map[any]any) // YAML with a key that is no string
	if !ok {
		t, _ := value.(table)
		return t
	}
	t := table{}
	for key, item := range mixed {
		t[fmt.Sprint(key)] = item
	}
	return t
}

// subtable follows keys down from t. It returns nil if one is missing.
func subtable(t table, keys ...string) table {
	for _, key := range keys {
		t = asTable(t[key])
	}
	return t
}

// fieldsOf returns a definition as an object. One that is given in short, as a
// string or a list, becomes the value of key.
func fieldsOf(definition any, key string) table {
	if fields := asTable(definition); fields != nil {
		return fields
	}
	return table{key: definition}
}

// overlay returns a copy of base with the entries of each object laid over it.
func overlay(base table, objects ...any) table {
	merged := maps.Clone(base)
	for _, object := range objects {
		maps.Copy(merged, asTable(object))
	}
	return merged
}

func sortedKeys(t table) []string { return slices.Sorted(maps.Keys(t)) }

// items reads a value that may be one item or a list.
func items(value any) []any {
	if list, ok := value.([]any); ok || value == nil {
		return list
	}
	return []any{value}
}

// texts returns the strings among a value's items.
func texts(value any) (list []string) {
	for _, item := range items(value) {
		if text, ok := item.(string); ok {
			list = append(list, text)
		}
	}
	return list
}

// textOf returns "" for a value that is no string.
func textOf(value any) string {
	text, _ := value.(string)
	return text
}

// commandLine reads a command that is given as a line or as a list of words.
func commandLine(value any) string {
	if line, ok := value.(string); ok {
		return line
	}
	return strings.Join(mapWords(texts(value), display.ShellQuote), " ")
}

// exportTable adds the variables of an object. One that is computed is unknown.
func (s *search) exportTable(env any, dir string) {
	variables := asTable(env)
	for _, name := range sortedKeys(variables) {
		value := unknown
		if asTable(variables[name]) == nil {
			value = fmt.Sprint(variables[name])
		}
		s.export(name, value, dir)
	}
}

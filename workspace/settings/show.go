package settings

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Setting is one value in force, or one item of a list or table.
type Setting struct {
	Key    string         `json:"key"`
	Value  jsontext.Value `json:"value"`  // secrets are hidden
	Source string         `json:"source"` // a Kind, or "default"
	File   string         `json:"file,omitempty"`
	Line   int            `json:"line,omitzero"`
}

// Show lists what is in force under a dotted key, or everything for "".
// Beside hiding the secret settings, it passes every text through redact.
func (s *Snapshot) Show(dotted string, redact func(string) string) []Setting {
	var all []Setting
	for i := range keys {
		switch k := &keys[i]; k.shape {
		case group, projects:
		case table, ruleList, switches, profiles:
			for _, layer := range s.Layers {
				all = append(all, layer.show(k)...)
			}
		default:
			all = append(all, s.show(k)...)
		}
	}
	all = slices.DeleteFunc(all, func(row Setting) bool { return dotted != "" && !under(dotted, row.Key) })
	for i, row := range all {
		value, _ := parseNode(string(row.Value))
		value.redact(redact)
		all[i].Key, all[i].Value = redact(row.Key), jsontext.Value(value.format(layout{}))
	}
	return all
}

func (n *node) redact(redact func(string) string) {
	if n.kind == '"' {
		n.text = redact(n.text)
	}
	for _, item := range n.items {
		item.redact(redact)
	}
}

func (s *Snapshot) show(k *key) (rows []Setting) {
	single := !k.isList() && k.name != "maxMode"
	for _, o := range s.origins {
		if o.key != k {
			continue
		}
		row := Setting{k.name, jsontext.Value(masked(o.node, k.name).format(layout{})), string(o.kind), o.file, o.node.line}
		if k.shape == textMap {
			row.Key += "." + o.node.name
		}
		if single {
			rows = slices.DeleteFunc(rows, func(earlier Setting) bool { return earlier.Key == row.Key })
		}
		rows = append(rows, row)
	}
	// A group that is unset, such as the reviewer, has no defaults in force.
	if rows != nil || k.field == nil || under("reviewer", k.name) && s.Reviewer == nil || under("shellEnvironment", k.name) && s.ShellEnvironment == nil {
		return rows
	}
	for _, value := range defaults(k, s.Values) {
		rows = append(rows, Setting{Key: k.name, Value: jsontext.Value(value), Source: "default"})
	}
	return rows
}

// defaults returns as JSON the value of a key that no file set, or its items.
func defaults(k *key, values Values) (items []string) {
	switch field := k.field(&values).(type) {
	case *time.Duration:
		return []string{quote(strings.Replace(field.String(), "m0s", "m", 1))}
	case *[]string:
		for _, item := range *field {
			items = append(items, quote(item))
		}
	case *string:
		if *field != "" {
			return []string{quote(*field)}
		}
	case *bool, *int:
		n, _ := toNode(field)
		return []string{n.text}
	}
	return items
}

func (l Layer) show(k *key) (rows []Setting) {
	add := func(key, value string, line int) {
		rows = append(rows, Setting{key, jsontext.Value(value), string(l.Kind), l.File, line})
	}
	entries := func(prefix string, table []Entry) {
		for _, e := range table {
			if e.Action == "" {
				add(prefix+"."+e.Tool+"."+e.Pattern, "null", e.Line)
			} else {
				add(prefix+"."+e.Tool+"."+e.Pattern, quote(e.Action), e.Line)
			}
		}
	}
	switch k.shape {
	case table:
		entries(k.name, l.Permission)
	case profiles:
		for _, name := range slices.Sorted(maps.Keys(l.Profiles)) {
			entries(k.name+"."+name, l.Profiles[name])
		}
	case switches:
		for _, e := range l.Tools {
			add(k.name+"."+e.Tool, switchValue(e.Action), e.Line)
		}
	case ruleList:
		for _, rule := range l.Rules {
			if n, err := toNode(rule); err == nil {
				add(k.name, n.format(layout{}), rule.Line)
			}
		}
	}
	return rows
}

// switchValue returns as JSON the value in "tools" that an Entry's action stands for.
func switchValue(action string) string {
	switch action {
	case "":
		return "true"
	case "deny":
		return "false"
	}
	return quote(unreadable)
}

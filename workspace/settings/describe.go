package settings

import (
	"fmt"
	"slices"
	"strings"
)

// describe lists the differences between two files. Since a table's last match
// wins, it also says where a new or moved entry goes.
func describe(old, next *node) (lines []string) {
	const none = "(none)"
	before, after := flatten(nil, old, masked(old, ""), nil), flatten(nil, next, masked(next, ""), nil)
	places := map[string][]int{} // several, if a key or an item repeats
	for i, r := range before {
		places[r.id] = append(places[r.id], i)
	}
	kept := make([]bool, len(before))
	furthest := map[string]int{}
	for i, r := range after {
		was, changed, placed := none, true, r.table != ""
		if at := places[r.id]; len(at) > 0 {
			places[r.id] = at[1:]
			kept[at[0]] = true
			was = before[at[0]].shown
			changed = before[at[0]].value != r.value
			placed = placed && at[0] < furthest[r.table]
			furthest[r.table] = max(furthest[r.table], at[0])
		}
		line := r.path + ": " + was + " -> " + r.shown
		switch {
		case placed && i+1 < len(after) && after[i+1].table == r.table:
			lines = append(lines, line+" (before "+after[i+1].path+")")
		case placed && was != none:
			lines = append(lines, line+" (moved to the end)")
		case changed:
			lines = append(lines, line)
		}
	}
	for i, r := range before {
		if !kept[i] {
			lines = append(lines, r.path+": "+r.shown+" -> "+none)
		}
	}
	return lines
}

// row is one leaf of a file. The id of a list's item includes its value.
type row struct {
	id, path, value, shown string
	// table is the permission table that the row is in; order matters there.
	table string
}

func flatten(rows []row, n, safe *node, path []string) []row {
	id := fmt.Sprintf("%q", path)
	dotted := strings.Join(path, ".")
	switch {
	case n.kind == '{' && (len(n.items) > 0 || len(path) == 0):
		for i, item := range n.items {
			rows = flatten(rows, item, safe.items[i], append(slices.Clip(path), item.name))
		}
		return rows
	case n.kind == '[' && len(n.items) > 0:
		for i, item := range n.items {
			value := item.format(layout{})
			rows = append(rows, row{id + value, dotted + "[]", value, safe.items[i].format(layout{}), ""})
		}
		return rows
	}
	return append(rows, row{id, dotted, n.format(layout{}), safe.format(layout{}), tableOf(path)})
}

func tableOf(path []string) string {
	start := 0
	if path[0] == "projectConfig" {
		start = 2
	}
	switch {
	case len(path) > start+1 && (path[start] == "permission" || path[start] == "tools"):
		return strings.Join(path[:start+1], ".")
	case len(path) > start+2 && path[start] == "profiles":
		return strings.Join(path[:start+2], ".")
	}
	return ""
}

package agent

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"gatepost/workspace/file"
	"gatepost/workspace/settings"
)

type object = map[string]any

// waitingStatus is what an agent shows while the hook runs, whether or not it asks.
const waitingStatus = "Gatepost is checking; if this lasts, answer in your editor or inbox"

// parse reads an agent's JSON settings. Blank text is an empty object.
func parse(text string) (object, error) {
	if strings.TrimSpace(text) == "" {
		return object{}, nil
	}
	var value any
	if err := file.UnmarshalJSONC(text, &value, jsontext.AllowDuplicateNames(false)); err != nil {
		return nil, fmt.Errorf("it is not valid JSON (%w)", err)
	}
	root, ok := value.(object)
	if !ok {
		return nil, errors.New("it does not hold a JSON object")
	}
	return root, nil
}

// entry is one of Gatepost's hooks in an agent's settings.
type entry struct {
	event   string
	path    []string // removing it there leaves no empty group behind
	fields  object
	program string
	matcher string // limits it to some tools, unless empty
	place   string // "group:index"
}

// entryFile edits and reads the hook entries of one agent.
type entryFile struct {
	*Entries
	agent string
}

func (d *Descriptor) entryFile() entryFile { return entryFile{d.Hooks.Entries, d.Name} }

func (f entryFile) events() []string { return slices.Concat(f.Gates, f.Reports) }

// entries finds the hooks that run Gatepost for this agent.
func (f entryFile) entries(root object) (found []entry) {
	events, _ := root["hooks"].(object)
	for _, event := range slices.Sorted(maps.Keys(events)) {
		groups, _ := events[event].([]any)
		for i, item := range groups {
			group, _ := item.(object)
			hooks := []any{item}
			if f.Grouped {
				hooks, _ = group["hooks"].([]any)
			}
			matcher, _ := group["matcher"].(string)
			if matcher == "*" || matcher == ".*" {
				matcher = ""
			}
			for j, item := range hooks {
				fields, _ := item.(object)
				e := entry{
					event:   event,
					path:    []string{"hooks", event, strconv.Itoa(i)},
					fields:  fields,
					program: f.programOf(fields),
					matcher: matcher,
					place:   fmt.Sprint(i, ":", j),
				}
				if len(hooks) > 1 {
					e.path = append(e.path, "hooks", strconv.Itoa(j))
				}
				if e.program != "" {
					found = append(found, e)
				}
			}
		}
	}
	return found
}

// fields is the hook that Install registers for an event.
func (f entryFile) fields(event, program string) (object, error) {
	command, err := f.command(runtime.GOOS, event, program)
	if err != nil {
		return nil, err
	}
	fields := object{"type": "command", "command": command}
	if slices.Contains(f.Gates, event) {
		fields[f.TimeoutKey] = float64(HookTimeout / f.TimeoutUnit)
		if f.StatusKey != "" {
			fields[f.StatusKey] = waitingStatus
		}
	}
	// At the other events a failure must not stop the user's own work.
	if event == f.Gates[0] && f.FailKey != "" {
		fields[f.FailKey] = f.FailValue
	}
	return fields, nil
}

// register leaves exactly one current entry under each event.
func (f entryFile) register(text, program, shellValue string) (string, error) {
	root, err := parse(text)
	if err != nil {
		return "", err
	} else if strings.TrimSpace(text) == "" {
		text = "{}\n"
	}
	var changes []settings.Change
	if _, ok := root["version"]; f.Versioned && !ok {
		changes = append(changes, settings.Set([]string{"version"}, 1))
	}
	all := f.entries(root)
	for _, event := range f.events() {
		fields, err := f.fields(event, program)
		if err != nil {
			return "", err
		}
		have := slices.DeleteFunc(slices.Clone(all), func(e entry) bool { return e.event != event })
		if len(have) == 1 && have[0].matcher == "" && reflect.DeepEqual(have[0].fields, fields) {
			continue
		}
		item := fields
		if f.Grouped {
			item = object{"hooks": []object{fields}}
		}
		if len(have) == 1 && len(have[0].path) == 3 { // in place: an agent may trust other hooks by their position
			changes = append(changes, settings.Set(have[0].path, item))
			continue
		}
		changes = append(changes, removals(have)...)
		changes = append(changes, settings.Append([]string{"hooks", event}, item))
	}
	if env, _ := root[f.ShellKey].(object); f.ShellKey != "" && env[ShellVariable] != shellValue {
		changes = append(changes, settings.Set([]string{f.ShellKey, ShellVariable}, shellValue))
	}
	return settings.Rewrite(text, changes...)
}

// removals go from last to first, so that each index still holds.
func removals(entries []entry) (changes []settings.Change) {
	for _, e := range slices.Backward(entries) {
		changes = append(changes, settings.Unset(e.path))
	}
	return changes
}

// unregister removes Gatepost's entries, and the containers that only held them.
func (f entryFile) unregister(text string) (string, error) {
	root, err := parse(text)
	if err != nil {
		return "", err
	}
	entries := f.entries(root)
	changes := removals(entries)
	var containers [][]string
	for _, e := range entries {
		containers = append(containers, []string{"hooks", e.event})
	}
	if len(entries) > 0 && !f.NeedsHooksKey {
		containers = append(containers, []string{"hooks"})
	}
	if env, _ := root[f.ShellKey].(object); f.ShellKey != "" && env[ShellVariable] != nil {
		changes = append(changes, settings.Unset([]string{f.ShellKey, ShellVariable}))
		containers = append(containers, []string{f.ShellKey})
	}
	if len(changes) == 0 {
		return text, nil
	}
	text, err = settings.Rewrite(text, changes...)
	for _, path := range containers {
		if err == nil {
			text, err = removeIfEmpty(text, path)
		}
	}
	if err != nil {
		return "", err
	}
	root, err = parse(text)
	delete(root, "version")
	if f.OwnFile && len(root) == 0 {
		return "", err
	}
	return text, err
}

func removeIfEmpty(text string, path []string) (string, error) {
	root, err := parse(text)
	if value := lookup(root, path...); err != nil || !reflect.DeepEqual(value, object{}) && !reflect.DeepEqual(value, []any{}) {
		return text, err
	}
	return settings.Rewrite(text, settings.Unset(path))
}

// lookup returns the value at a path of keys, or nil.
func lookup(value any, path ...string) any {
	for _, key := range path {
		parent, _ := value.(object)
		value = parent[key]
	}
	return value
}

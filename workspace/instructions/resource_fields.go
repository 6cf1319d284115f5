package instructions

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"gatepost/workspace/file"
	"gatepost/workspace/settings"
)

// Limits on fields, in characters.
const (
	maxName        = 64
	maxDescription = 300
	maxHint        = 120
)

// parse fills res from its file's text, and reports whether res can be used.
func (r *resourceLoader) parse(res *Resource, text string) bool {
	if !utf8.ValidString(text) { // much quicker than the repair
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	front, body, opening, err := splitFrontmatter(file.UnixLines(text))
	if err != nil {
		r.reject(settings.Problem{File: res.Path, Line: opening, Column: 1}, "%v", err)
		return false
	}
	fields, badLine := parseFields(front, opening)
	if badLine > 0 {
		r.problem(settings.Problem{File: res.Path, Line: badLine, Column: 1}, "the frontmatter is not valid YAML, so it is read as key: value lines")
	}
	nameAt, seen := start(res.Path), map[string]bool{}
	for _, f := range fields {
		at := settings.Problem{File: res.Path, Line: f.line, Column: f.column, Key: f.key}
		if f.key == "name" {
			nameAt = at
		}
		if seen[f.key] {
			r.problem(at, "%q is given twice; the last one counts", f.key)
		}
		seen[f.key] = true
		r.apply(res, f, at)
	}
	res.body = strings.TrimSpace(body)
	if res.Description == "" {
		first, _, _ := strings.Cut(res.body, "\n")
		res.Description = clip(strings.Trim(first, "# \t"), maxDescription)
	}
	if res.Kind == Skill {
		res.Name = strings.ToLower(res.Name)
	}
	switch {
	case len([]rune(res.Name)) > maxName && res.Kind != Command || strings.ContainsFunc(res.Name, unicode.IsControl):
		r.reject(nameAt, "a name has at most %d characters, all printable", maxName)
	case res.Kind == Agent && (res.Name == "build" || res.Name == "plan"):
		r.reject(nameAt, "the agent names build and plan are reserved")
	default:
		return true
	}
	return false
}

// apply honours, notes or ignores one field.
func (r *resourceLoader) apply(res *Resource, f field, at settings.Problem) {
	text := func(into *string, limit int) {
		if value, ok := f.text(); !ok {
			r.problem(at, "%q must be text", f.key)
		} else if value != "" {
			*into = clip(value, limit)
		}
	}
	flag := func(into *bool, when bool) {
		if value, ok := f.boolean(); ok {
			*into = value == when
		} else {
			r.problem(at, "%q must be true or false", f.key)
		}
	}
	tools := func() ([]string, bool) {
		specifiers, ok := f.tools()
		if !ok {
			r.problem(at, "%q must list tools, such as Read, Bash(git add:*)", f.key)
		}
		return specifiers, ok
	}
	switch key := strings.ToLower(f.key); string(res.Kind) + " " + key {
	case "skill name", "agent name":
		text(&res.Name, maxName+1)
	case "skill description", "command description", "agent description":
		text(&res.Description, maxDescription)
	case "skill argument-hint", "command argument-hint":
		text(&res.ArgumentHint, maxHint)
	case "skill model", "command model":
		text(&res.Model, maxHint)
	case "command agent":
		text(&res.Agent, maxName)
	case "command subtask":
		flag(&res.Subtask, true)
	case "skill disable-model-invocation":
		flag(&res.UserOnly, true)
	case "skill user-invocable":
		flag(&res.ModelOnly, false)
	case "skill on-demand":
		flag(&res.OnDemand, true)
	case "skill allowed-tools":
		if specifiers, ok := tools(); ok {
			res.AllowedTools = specifiers
		}
	case "agent tools":
		res.Tools, _ = tools()
	case "agent disallowedtools", "agent disallowed-tools":
		specifiers, ok := tools()
		res.DisallowedTools = specifiers
		if !ok {
			res.DisallowedTools = []string{"*"} // any tool may have been meant
		}
	case "skill license", "skill compatibility", "skill metadata", "skill version":
	case "skill effort", "command allowed-tools":
		res.Noted = append(res.Noted, f.key)
		r.note(at, "%q is read but not applied", f.key)
	default:
		res.Ignored = append(res.Ignored, f.key)
		if near := nearField(res.Kind, key); near != "" {
			r.problem(at, "%q is not a field of a %s; did you mean %q?", f.key, res.Kind, near)
		} else {
			r.note(at, "%q is ignored", f.key)
		}
	}
}

// nearField returns the field that key is probably a slip for, or "".
func nearField(kind Kind, key string) string {
	known := []string{"name", "description", "tools", "disallowedTools"}
	switch kind {
	case Skill:
		known = []string{"name", "description", "argument-hint", "allowed-tools", "disable-model-invocation", "user-invocable", "on-demand"}
	case Command:
		known = []string{"description", "argument-hint", "allowed-tools", "subtask"}
	}
	return settings.Nearest(key, known)
}

func clip(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}

package instructions

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// maxFrontmatter keeps the YAML parser's work small, in bytes.
const maxFrontmatter = 64 << 10

// field is one key of a frontmatter.
type field struct {
	key          string
	value        *yaml.Node
	line, column int // in the file, from 1
}

// splitFrontmatter separates the lines between two "---" lines at the top from
// the body. opening is the number of the first "---" line; 0 if there is none.
func splitFrontmatter(text string) (front, body string, opening int, err error) {
	rest := strings.TrimLeft(text, " \t\n")
	first, rest, _ := strings.Cut(rest, "\n")
	if strings.TrimSpace(first) != "---" {
		return "", text, 0, nil
	}
	opening = 1 + strings.Count(text[:strings.Index(text, "---")], "\n")
	end := 0
	for line := range strings.Lines(rest) {
		if end > maxFrontmatter {
			return "", "", opening, fmt.Errorf("the frontmatter is larger than %d KiB", maxFrontmatter>>10)
		}
		if strings.TrimRight(line, " \t\n") == "---" {
			return rest[:end], rest[end+len(line):], opening, nil
		}
		end += len(line)
	}
	return "", "", opening, errors.New("the frontmatter has no closing --- line")
}

// parseFields reads a frontmatter that follows line opening. If it is not a YAML
// mapping, its "key: value" lines are read one by one, and badLine is not 0.
func parseFields(front string, opening int) (fields []field, badLine int) {
	if fields, ok := plainFields(front, opening); ok {
		return fields, 0
	}
	fields, err := yamlFields(front, opening)
	if err == nil {
		return fields, 0
	}
	// Each unindented key starts a block, and a block that is good YAML counts as such.
	lines := strings.Split(front, "\n")
	for from := 0; from < len(lines); {
		to := from + 1
		for to < len(lines) && !startsKey(lines[to]) {
			to++
		}
		block := strings.Join(lines[from:to], "\n")
		parsed, err := yamlFields(block, opening+from)
		if err != nil && badLine == 0 {
			badLine = opening + from + 1
		}
		key, value, _ := strings.Cut(block, ":")
		if err != nil && startsKey(lines[from]) {
			node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.TrimSpace(value)}
			parsed = []field{{key, node, opening + from + 1, 1}}
		}
		fields = append(fields, parsed...)
		from = to
	}
	return fields, max(badLine, opening+1)
}

// plainFields reads the usual frontmatter, in which every line is "key: words"
// and means just that in YAML. The YAML parser takes longer than reading the file.
func plainFields(front string, opening int) (fields []field, ok bool) {
	const maxKey = 100 // YAML has a limit of its own
	for line := range strings.Lines(front) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		if len(key) > maxKey || !plainText(key) || !plainText(value) {
			return nil, false
		}
		fields = append(fields, field{key, &yaml.Node{Kind: yaml.ScalarNode, Value: value}, opening + len(fields) + 1, 1})
	}
	return fields, true
}

// plainText reports whether YAML would take text as it is, without quotes.
func plainText(text string) bool {
	return text != "" && unicode.IsLetter(rune(text[0])) && !strings.EqualFold(text, "null") &&
		!strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '#' }) &&
		!strings.Contains(text, ": ") && !strings.HasSuffix(text, ":") && !strings.HasSuffix(text, " ")
}

func startsKey(line string) bool {
	key, _, ok := strings.Cut(line, ":")
	return ok && key != "" && !strings.HasPrefix(key, "#") && !strings.ContainsFunc(key, unicode.IsSpace)
}

func yamlFields(text string, offset int) ([]field, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(text), &doc); err != nil || len(doc.Content) == 0 {
		return nil, err
	}
	mapping := doc.Content[0]
	if mapping.Kind != yaml.MappingNode {
		return nil, errors.New("not a mapping")
	}
	var fields []field
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		if value.Alias != nil {
			value = value.Alias
		}
		fields = append(fields, field{key.Value, value, key.Line + offset, key.Column})
	}
	return fields, nil
}

// text returns the value on one line. "[file]" is a list to YAML but text to its author.
func (f field) text() (string, bool) {
	switch f.value.Kind {
	case yaml.ScalarNode:
		if f.value.Tag == "!!null" {
			return "", true
		}
		return strings.Join(strings.Fields(f.value.Value), " "), true
	case yaml.SequenceNode:
		var items []string
		for _, item := range f.value.Content {
			items = append(items, item.Value)
		}
		return "[" + strings.Join(items, ", ") + "]", true
	}
	return "", false
}

func (f field) boolean() (value, ok bool) {
	switch strings.ToLower(f.value.Value) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	}
	return false, false
}

// tools returns the specifiers in a list, or in text that commas or spaces divide.
// The result is nil only for a key with no value.
func (f field) tools() (specifiers []string, ok bool) {
	if f.value.Tag == "!!null" {
		return nil, true
	}
	items := f.value.Content
	if f.value.Kind == yaml.ScalarNode {
		items = []*yaml.Node{f.value}
	} else if f.value.Kind != yaml.SequenceNode {
		return []string{}, false
	}
	// In [Bash(a, b)] YAML divides at the comma, so the items are joined first.
	var texts []string
	for _, item := range items {
		if item.Kind != yaml.ScalarNode {
			return []string{}, false
		}
		texts = append(texts, item.Value)
	}
	depth := 0
	var current strings.Builder
	specifiers = []string{}
	for _, r := range strings.Join(texts, ", ") + " " {
		switch {
		case r == '(':
			depth++
		case r == ')':
			depth--
		case depth == 0 && (unicode.IsSpace(r) || strings.ContainsRune(`,[]"'`, r)):
			if s := current.String(); s != "" && s != "-" {
				specifiers = append(specifiers, s)
			}
			current.Reset()
			continue
		}
		current.WriteRune(r)
	}
	return specifiers, depth == 0
}

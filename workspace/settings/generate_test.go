package settings

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var update = flag.Bool("update", false, "rewrite the generated schema and reference table")

const (
	manual     = "../../docs/settings.md"
	tableStart = "<!-- generated: go test ./workspace/settings -run Generated -update -->\n"
	tableEnd   = "<!-- end of generated -->\n"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	page, err := os.ReadFile(manual)
	if err != nil {
		t.Fatal(err)
	}
	head, rest, _ := strings.Cut(string(page), tableStart)
	_, tail, found := strings.Cut(rest, tableEnd)
	if !found {
		t.Fatalf("%s has lost the markers around its table", manual)
	}
	schema, err := json.Marshal(generateSchema(), json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"schema.json":                     string(schema) + "\n",
		"../../docs/settings.schema.json": string(schema) + "\n",
		manual:                            head + tableStart + generateTable() + tableEnd + tail,
	} {
		if *update {
			if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%s is out of date; run: go test ./workspace/settings -run Generated -update", path)
		}
	}
}

func TestExamplesInTheManualHaveNoProblems(t *testing.T) {
	page, _ := os.ReadFile(manual)
	blocks := strings.Split(string(page), "```jsonc\n")[1:]
	if len(blocks) == 0 {
		t.Fatal("the manual has no examples")
	}
	for _, block := range blocks {
		text, _, _ := strings.Cut(block, "```")
		kind := User
		if strings.Contains(text, `"locked"`) {
			kind = Managed
		}
		if f := Parse(kind, "example", text); len(f.problems) > 0 {
			t.Errorf("%v in\n%s", f.problems, text)
		}
	}
}

type object = map[string]any

func ref(name string) object { return object{"$ref": "#/definitions/" + name} }

func mapOf(value any) object { return object{"type": "object", "additionalProperties": value} }

// byTool offers the known tools as keys, and takes any other too.
func byTool(value any) object {
	schema := mapOf(value)
	known := object{}
	for _, name := range ToolNames() {
		known[name] = value
	}
	schema["properties"] = known
	return schema
}

func listOf(item any) object { return object{"type": "array", "items": item} }

func generateSchema() object {
	word := object{"type": "string", "minLength": 1}
	described := func(doc string) object { return object{"type": "string", "minLength": 1, "description": doc} }
	schema := groupSchema("")
	schema["$schema"], schema["title"] = "http://json-schema.org/draft-07/schema#", "Gatepost settings"
	schema["allowComments"], schema["allowTrailingCommas"] = true, true
	schema["definitions"] = object{
		"action": object{"enum": actions},
		"row":    object{"enum": append(actions[:len(actions):len(actions)], NoOpinion)},
		"table":  object{"anyOf": []any{ref("row"), byTool(ref("rows"))}},
		"rows":   object{"anyOf": []any{ref("row"), mapOf(ref("row"))}},
		"rule": object{"type": "object", "additionalProperties": false, "required": ruleKeys[:2], "properties": object{
			"tool":          object{"type": "string", "minLength": 1, "examples": ToolNames(), "description": "The tool's rule name, such as bash, read, edit, webfetch or mcp."},
			"action":        ref("action"),
			"command":       described("A whole command."),
			"commandPrefix": object{"type": "array", "items": object{"type": "string"}, "minItems": 1, "description": "The first words of a command."},
			"program":       described("The program of a command."),
			"subcommand":    described("The first operand after the program's known flags."),
			"pathGlob":      described("A glob on the path, in which ** spans folders."),
			"pattern":       described("A pattern as in a permission table."),
			"reason":        object{"type": "string", "description": "What the agent and you are told."},
			"clears":        object{"type": "array", "items": word, "description": "The findings that a saved allow rule covers."},
			"service":       described("The service that an allow rule is about, as a prompt saved it."),
			"target":        described("The place on that service."),
			"scope":         described("The branches that may be pushed."),
			"verb":          object{"enum": answerVerbs(), "description": "The most that the rule allows."},
			"uploads":       object{"type": "boolean", "description": "Whether files may be sent to the target."},
			"script":        described("The absolute path of a script that may run with any arguments."),
			"directory":     described("The absolute path of an outside folder that may be read or, with the verb change, written."),
			"imported":      object{"type": "boolean", "description": "Set by gatepost import. Such an allow covers destruction only where it spells it out."},
		}},
	}
	return schema
}

func groupSchema(prefix string) object {
	properties := object{}
	for i := range keys {
		if name, ok := strings.CutPrefix(keys[i].name, prefix); ok && !strings.Contains(name, ".") {
			properties[name] = keySchema(&keys[i])
		}
	}
	return object{"type": "object", "additionalProperties": false, "properties": properties}
}

func keySchema(k *key) (schema object) {
	str := object{"type": "string"}
	switch k.shape {
	case group:
		schema = groupSchema(k.name + ".")
	case boolean:
		schema = object{"type": "boolean"}
	case text:
		schema = str
		if k.choices != nil {
			schema["enum"] = k.choices
		}
	case count:
		schema = object{"type": "integer", "minimum": 1, "maximum": 1000000}
	case duration:
		schema = object{"type": []string{"number", "string"}, "exclusiveMinimum": 0, "pattern": `^([0-9.]+(ms|s|m|h))+$`}
	case list, choice:
		schema = listOf(str)
	case folders:
		schema = listOf(str)
		schema["maxItems"] = MaxDirectories
	case textMap:
		schema = mapOf(str)
	case table:
		schema = object{"allOf": []any{ref("table")}}
	case ruleList:
		schema = listOf(ref("rule"))
	case switches:
		schema = byTool(object{"type": "boolean"})
	case profiles:
		schema = mapOf(ref("table"))
	case projects:
		schema = mapOf(object{"$ref": "#"})
	}
	schema["description"] = k.doc
	if defaultOf(k) != "" {
		schema["default"] = jsontext.Value(defaultOf(k))
	}
	if k.name == "presets" { // a test of package policy keeps this list complete
		schema["items"] = object{"type": "string", "examples": []string{
			"git-local", "github-read", "feature-branch", "dependency-sources", "loopback-http", "lockfile-install", "docker-compose",
		}}
	}
	if k.name == "defaultPermission" || k.name == "maxMode" {
		schema["examples"] = []string{"plan", "ask", "edits", "smart", "reversible", "auto", "auto-plus", "full"}
	}
	return schema
}

func defaultOf(k *key) string {
	if k.field == nil {
		return ""
	}
	value := strings.Join(defaults(k, Default().Values), ", ")
	if value != "" && k.isList() {
		return "[" + value + "]"
	}
	return value
}

func generateTable() string {
	shapes := map[shape]string{boolean: "true or false", text: "text", count: "number", duration: "duration", list: "list", choice: "list",
		folders: "list", textMap: "object", table: "table", ruleList: "list", switches: "object", profiles: "object", projects: "object"}
	reaches := map[reach]string{never: "no", tightens: "yes", ifTrusted: "if trusted", loosens: "if accepted", mixed: "allows if accepted"}
	var b strings.Builder
	b.WriteString("| key | value | default | in a project file | meaning |\n|---|---|---|---|---|\n")
	for i := range keys {
		k := &keys[i]
		if k.shape == group {
			continue
		}
		value, fallback, project := shapes[k.shape], defaultOf(k), reaches[k.project]
		if k.choices != nil {
			value = "`" + strings.Join(k.choices, "`, `") + "`"
		}
		if fallback != "" {
			fallback = "`" + fallback + "`"
		}
		if k.tight != nil {
			project = fmt.Sprintf("`%v`; else %s", k.tight, project)
		}
		fmt.Fprintf(&b, "| `%s` | %s | %s | %s | %s |\n", k.name, value, fallback, project, k.doc)
	}
	return b.String()
}

package settings

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"gatepost/workspace/file"
)

var dirs = file.Dirs{Home: "/people/me"}

func user(text string) *File    { return Parse(User, "user.json", text) }
func project(text string) *File { return Parse(Project, "project.json", text) }

func merge(s Sources, accepted bool) *Snapshot {
	s.Dirs, s.Root = dirs, "/code/shop"
	return Merge(s, func(string, string) (bool, string) { return accepted, "" })
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func sample(t testing.TB) string {
	data, err := os.ReadFile("../../testdata/formats/settings-1.jsonc")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// laterKeys are those that the sample, which a release wrote and so never changes, does not have.
var laterKeys = []string{
	`"notifyCommand": "ring", "desktopAlerts": false`,
	`"undo": {"enabled": false, "maxFileMiB": 3, "maxMiB": 40, "retentionDays": 2}`,
}

func TestTheSampleSetsEveryKey(t *testing.T) {
	text := strings.Replace(sample(t), "{", "{"+strings.Join(laterKeys, ", ")+",", 1)
	text = strings.Replace(text, `"sandbox": {`, `"sandbox": {"exempt": ["make e2e"],`, 1)
	s := merge(Sources{User: user(text)}, false)
	equal(t, s.Problems, []Problem(nil))
	equal(t, s.Values, Values{
		NotifyCommand:     "ring",
		DefaultPermission: "careful", PermissionAllow: []string{"make demo"}, Presets: []string{"git-local"}, AutoApproveGlobs: []string{"notes/**"},
		AdditionalDirectories: []string{"/people/me/shared"}, ReadableDirectories: []string{"/people/me/sdk"},
		Secrets: Secrets{[]string{"*.vault"}, []string{"sample-secret-word"}}, BlockDomains: []string{"ads.example.com"},
		GrantScope: "turn", ApprovalTimeout: 90 * time.Second, EngineSafetyPrompts: true, Experimental: Experimental{true, []string{"loop"}}, Log: Log{7, 5},
		Undo:         Undo{false, 3, 40, 2},
		Instructions: []string{"~/notes/style.md"}, InstructionFallbacks: []string{"TEAM.md"}, ProjectRootMarkers: []string{".hg"}, NoContextFiles: true,
		Sandbox: Sandbox{"workspace-write", "on"}, SandboxExempt: []string{"make e2e"}, SmartSandboxTrust: true, ShellCommandPrefix: "set -u", LoginShell: true,
		ShellEnvironment: &ShellEnvironment{"core", []string{"PATH"}, []string{"AWS_*"}, true, map[string]string{"PIN": "sample-secret-value"}},
		Reviewer:         &Reviewer{"anthropic", "https://models.example.com/v1?key=sample-secret-query", "small", "REVIEWER_KEY"},
		Proxy:            Proxy{"http://me:sample-secret-login@proxy.example.com:3128", []string{".lan"}, "/people/me/ca.pem"},
	})
	equal(t, s.Caps, []string{"auto"})
	equal(t, s.Layers, []Layer{{
		Kind: User, File: "user.json", AllowDomains: []string{"example.com"},
		Permission: []Entry{{"bash", "git *", "allow", 7}, {"bash", "git push *", "ask", 7}, {"webfetch", "*", "deny", 7}},
		Rules: []Rule{
			{Tool: "bash", Action: "deny", CommandPrefix: []string{"npm", "publish"}, Reason: "CI publishes", Line: 9},
			{Tool: "edit", Action: "ask", PathGlob: "migrations/**", Line: 10},
		},
		Tools: []Entry{{"websearch", "*", "deny", 12}}, Profiles: map[string][]Entry{"careful": {{"edit", "*", "allow", 13}}},
	}, {
		Kind: Saved, File: "user.json",
		Rules: []Rule{{Tool: "bash", Action: "allow", CommandPrefix: []string{"git", "push"}, Clears: []string{"network"}, Line: 39}},
	}})

	rows := s.Show("", func(text string) string { return text })
	data, _ := json.Marshal(rows)
	if shown := string(data); strings.Contains(shown, "sample-secret") || !strings.Contains(shown, "@proxy.example.com") {
		t.Errorf("secrets are shown, or the proxy's host is not: %s", shown)
	}
	for i := range keys {
		if k := &keys[i]; k.field != nil && !slices.ContainsFunc(rows, func(r Setting) bool { return under(k.name, r.Key) && r.Source == "user" }) {
			t.Errorf("the sample does not set %s, or it is not shown", k.name)
		}
	}
}

func TestLineEndsMakeNoDifference(t *testing.T) {
	want := merge(Sources{User: user(sample(t))}, false)
	for _, end := range []string{"\r\n", "\r"} {
		got := merge(Sources{User: user(strings.ReplaceAll(sample(t), "\n", end) + "// no line end")}, false)
		equal(t, got.Values, want.Values)
		equal(t, got.Layers, want.Layers)
	}
}

func TestNumbersAndChoicesAsPeopleWriteThem(t *testing.T) {
	s := merge(Sources{User: user(`{"log": {"retentionDays": 7.0}, "approvalTimeout": 1.5, "grantScope": "Turn ", "presets": null}`)}, false)
	equal(t, []any{s.Log.RetentionDays, s.ApprovalTimeout, s.GrantScope, len(s.Problems)}, []any{7, 1500 * time.Millisecond, "turn", 0})
}

func TestProblems(t *testing.T) {
	for _, c := range []struct {
		text, want string
		broken     bool
	}{
		{"", "1:1 the file is empty", true},
		{"// all commented out\n", "the text ends too early", true},
		{"[]", "one JSON object", true},
		{"{\n  \"😀\": hunter2\n}", "2:9 this is not a JSON value", true},
		{`{"instructions": ["C:\hunter2"]}`, `write \\ for a backslash`, true},
		{"{\"presets\": [\"hunter2\"]\n\"tools\": {}}", "2:1 invalid character", true},
		{"{\"presets\": [\"hunter2\xe9\"]}", "not UTF-8", true},
		{strings.Repeat("[", MaxSize), "limit of 32", true},
		{"{}" + strings.Repeat(" ", MaxSize-1), "limit of 1 MiB", true},
		{`{"version": 2}`, "newer Gatepost", true},
		{`{"rules": {}}`, `"rules" must be a list`, true},
		{`{"rules": [], "rules": []}`, `1:15 "rules" appears twice`, true},
		{`{"permission": {"deny": ["hunter2"]}}`, "maps tools to actions", true},
		{`{"secrets": {"words": "hunter2"}}`, `"secrets.words" must be a list`, true},
		{`{"web": {"blockDomain": ["hunter2"]}}`, `did you mean "web.blockDomains"`, true},
		{`{"web.blockDomains": ["hunter2"]}`, `as "web": {"blockDomains": ...}`, true},
		{`{"Tools": {"webfetch": false}}`, `did you mean "tools"`, true},
		{`{"permissions": {"bash": "deny"}}`, `did you mean "permission"`, true},
		{`{"sandbox": {"mode": "hunter2"}}`, "must be one of off,", true},
		{`{"maxMode": 3}`, "must be a string", true},
		{`{"projectConfig": {"shop": {}}}`, "absolute path", true},
		{`{"permissions": {"bash": "allow"}}`, `did you mean "permission"`, false},
		{`{"colour": "hunter2"}`, `unknown key "colour"`, false},
		{`{"loginShell": "hunter2"}`, "true or false", false},
		{`{"approvalTimeout": -1}`, "number of seconds", false},
		{`{"permissionAllow": [" "]}`, "blank item", false},
		{`{"locked": ["rules"]}`, "only the managed file", false},
		{`{"reviewer": {"url": "hunter2"}}`, `"reviewer.model"`, false},
		{`{"additionalDirectories": ["/", "hunter2"]}`, "root of the file system", false},
		{`{"rules": [{"tool": "bash", "action": "deny", "command_prefix": ["hunter2"]}]}`, `did you mean "commandPrefix"`, false},
	} {
		s := merge(Sources{User: user(c.text)}, false)
		if len(s.Problems) == 0 {
			t.Errorf("%.60s: no problem", c.text)
			continue
		}
		p := s.Problems[0]
		if got := fmt.Sprintf("%d:%d %s", p.Line, p.Column, p.Message); !strings.Contains(got, c.want) ||
			strings.Contains(fmt.Sprint(s.Problems), "hunter2") || (s.Layers[0].Broken != nil) != c.broken {
			t.Errorf("%.60s: got %q, broken %v", c.text, got, s.Layers[0].Broken)
		}
		equal(t, s.Values, Default().Values)
	}
	equal(t, user("{}"+strings.Repeat(" ", MaxSize-2)).problems, []Problem(nil))
}

func TestWhatCannotBeReadReachesPolicy(t *testing.T) {
	layer := user(`{"permission": {"edit": "Deny", "bash": {"a": "dney", "b": 1}}, "tools": {"x": "no", "y": true}, "rules": [
		"rm",
		{"tool": "bash", "action": "allow", "commandPrefix": []},
		{"action": "deny", "program": "rm"},
		{"tool": "bash", "action": "deny", "action": "allow"}]}`).top.layer
	equal(t, layer.Permission, []Entry{{"edit", "*", "deny", 1}, {"bash", "a", "dney", 1}, {"bash", "b", "?", 1}})
	equal(t, layer.Tools, []Entry{{"x", "*", "?", 1}, {"y", "*", "", 1}})
	equal(t, layer.Rules, []Rule{
		{Tool: "*", Action: "?", Line: 2, Unreadable: true},
		{Tool: "bash", Action: "allow", Line: 3, Unreadable: true},
		{Tool: "*", Action: "deny", Program: "rm", Line: 4, Unreadable: true},
		{Tool: "*", Action: "?", Line: 5, Unreadable: true},
	})
}

func TestAProjectOnlyTightensUntilAccepted(t *testing.T) {
	files := [2]*File{project(sample(t))}
	tight := Default().Values
	tight.Secrets, tight.BlockDomains = Secrets{[]string{"*.vault"}, []string{"sample-secret-word"}}, []string{"ads.example.com"}
	tight.GrantScope, tight.EngineSafetyPrompts, tight.Experimental.PrimaryTools = "turn", true, []string{"loop"}

	for _, s := range []*Snapshot{
		merge(Sources{Projects: files}, true),
		merge(Sources{Projects: files, Trusted: true, Headless: true}, true),
		merge(Sources{Enclosing: files[0], Trusted: true}, true),
	} {
		equal(t, s.Values, tight)
		equal(t, s.Pending, []Pending(nil))
		equal(t, s.Caps, []string{"careful", "auto"})
		equal(t, len(s.Layers), 1)
		equal(t, s.Layers[0].Permission, []Entry{{"bash", "git *", "", 7}, {"bash", "git push *", "ask", 7}, {"webfetch", "*", "deny", 7}})
		equal(t, s.Layers[0].Profiles["careful"][0].Action, "")
	}

	pending := merge(Sources{Projects: files, Trusted: true}, false)
	tight.ProjectInstructions, tight.InstructionFallbacks = []string{"~/notes/style.md"}, []string{"TEAM.md"}
	equal(t, pending.Values, tight)
	if len(pending.Pending) != 1 || strings.Contains(pending.Pending[0].New, "sample-secret") || !strings.Contains(pending.Pending[0].New, `"git *": "allow"`) {
		t.Errorf("pending: %v", pending.Pending)
	}

	accepted := merge(Sources{Projects: files, Trusted: true}, true)
	equal(t, accepted.Presets, []string{"git-local"})
	equal(t, accepted.Layers[0].Permission[0].Action, "allow")
	equal(t, accepted.Caps, []string{"auto"})
	if v := accepted.Values; v.Reviewer != nil || v.Proxy.URL != "" || v.Sandbox != tight.Sandbox || v.ShellEnvironment != nil ||
		v.ShellCommandPrefix != "" || v.SmartSandboxTrust || v.Instructions != nil || v.Log != tight.Log || len(accepted.Layers) != 1 {
		t.Errorf("a project set what only the user can: %+v", v)
	}
}

func TestAProjectThatOnlyTightensNeedsNoAcceptance(t *testing.T) {
	f := project(`{"permission": {"bash": "ask"}, "rules": [{"tool": "edit", "action": "deny"}], "presets": [], "instructions": ["a.md"]}`)
	equal(t, merge(Sources{Projects: [2]*File{f}, Trusted: true}, false).Pending, []Pending(nil))
}

func TestAnUnacceptedProjectCannotReplaceAProfileOrAllowByRule(t *testing.T) {
	s := merge(Sources{User: user(`{"profiles": {"mine": {"bash": "deny"}}}`), Trusted: true,
		Projects: [2]*File{project(`{"profiles": {"mine": {}}, "rules": [{"tool": "bash", "action": " ALLOW"}]}`)}}, false)
	equal(t, len(s.Layers[1].Profiles)+len(s.Layers[1].Rules), 0)
}

func TestLockedKeys(t *testing.T) {
	s := merge(Sources{
		Managed: Parse(Managed, "managed.json", `{"locked": ["sandbox", "presets", "rules"], "sandbox": {"mode": "read-only"}, "presets": ["a"], "loginShell": true}`),
		User: user(`{"sandbox": {"mode": "off", "network": "on"}, "presets": ["b"], "loginShell": false,
			"rules": [{"tool": "bash", "action": "allow"}, {"tool": "edit", "action": "deny"}],
			"projectConfig": {"/code/shop/": {"presets": ["c"]}}}`),
	}, true)
	equal(t, s.Sandbox, Sandbox{"read-only", "off"})
	equal(t, s.Presets, []string{"a"})
	equal(t, s.LoginShell, false)
	equal(t, s.Layers[1].Rules, []Rule{{Tool: "edit", Action: "deny", Line: 2}})
	equal(t, len(s.Problems), 5)
	file, line := s.Where("presets", "a")
	equal(t, []any{file, line}, []any{"managed.json", 1})
}

func TestTheLimitOnDirectories(t *testing.T) {
	var items []string
	for i := range MaxDirectories + 1 {
		items = append(items, fmt.Sprintf(`"~/d%d"`, i))
	}
	for n, problems := range map[int]int{MaxDirectories: 0, MaxDirectories + 1: 1} {
		s := merge(Sources{User: user(`{"additionalDirectories": [` + strings.Join(items[:n], ",") + `]}`)}, false)
		equal(t, []int{len(s.AdditionalDirectories), len(s.Problems)}, []int{MaxDirectories, problems})
	}
}

// However it is damaged, an untrusted project's file grants nothing.
func TestDamagedProjectsGrantNothing(t *testing.T) {
	text := sample(t)
	rapid.Check(t, func(t *rapid.T) {
		damaged := text
		for range rapid.IntRange(1, 3).Draw(t, "cuts") {
			at := rapid.IntRange(0, len(damaged)).Draw(t, "at")
			end := min(len(damaged), at+rapid.IntRange(0, 12).Draw(t, "length"))
			damaged = damaged[:at] + rapid.SampledFrom([]string{"", `"`, "/*", "/", "null", "[", "{}", ",", `\`, "\r"}).Draw(t, "with") + damaged[end:]
		}
		s := merge(Sources{Projects: [2]*File{project(damaged)}}, true)
		s.Show("", strings.Clone)
		if l := s.Layers[0]; slices.ContainsFunc(l.Permission, Entry.allows) || slices.ContainsFunc(l.Rules, Rule.allows) ||
			s.Presets != nil || s.AdditionalDirectories != nil || s.DefaultPermission != "reversible" {
			t.Fatalf("%+v", s)
		}
	})
}

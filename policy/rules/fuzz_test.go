package rules_test

import (
	"strings"
	"testing"

	"gatepost/policy/effect"
	"gatepost/policy/rules"
	"gatepost/workspace/file"
	"gatepost/workspace/settings"
)

// FuzzRules checks that whatever a condition allows, the same condition denies.
func FuzzRules(f *testing.F) {
	for i, seed := range [][2]string{
		{"git *", "git -C . push"}, {"git push", "git push x"}, {"rm", "/bin/RM.exe a"}, {"*/private/*", "a/private/b"},
		{"docs/**/{a,b}.[mM]d", "docs/x/a.md"}, {"https://*.example.com:8443/a/*", "https://x.example.com:8443/a/b?c"}, {"~/x/", "x"},
	} {
		for field := range 5 {
			f.Add(seed[0], seed[1], uint8(field+i*5))
		}
	}
	f.Fuzz(func(t *testing.T, condition, text string, field uint8) {
		rule := [...]settings.Rule{
			{Pattern: condition}, {Command: condition}, {CommandPrefix: []string{condition}}, {Program: condition}, {PathGlob: condition},
		}[field%5]
		path := rules.Path{Logical: "/project/" + text, Real: "/project/" + text, Top: "/project"}
		for _, subject := range []rules.Subject{
			{Group: rules.Bash, Part: &effect.Part{Argv: strings.Split(text, " ")}, PartPaths: func() []rules.Path { return []rules.Path{path} }},
			{Group: rules.Read, Path: &path},
			{Group: rules.WebFetch, URL: rules.ParseURL(text)},
			{Group: "mcp", Text: text},
		} {
			match := func(action string) (m rules.Match) {
				rule.Tool, rule.Action = subject.Group, action
				rules.Compile([]settings.Layer{{Rules: []settings.Rule{rule}}}, file.DefaultDirs("/nowhere")).Match(&m, &subject)
				return m
			}
			if denied := match("deny"); len(match("allow").Allow) > 0 && denied.Deny == nil && denied.Maybe == nil {
				t.Errorf("%+v allows %q for %s, but does not deny it", rule, text, subject.Group)
			}
		}
	})
}

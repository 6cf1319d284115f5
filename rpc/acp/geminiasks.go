package acp

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gatepost/policy"
)

// asks reports whether an ask_user rule of the user's or of an extension may
// cover a call of the named tool. It errs towards true.
func (g *geminiPolicy) asks(tool string, calls []policy.Call) bool {
	own, _ := g.readRules(g.own...) // Gemini skips a broken file too
	for _, rule := range slices.Concat(own, g.extensionRules()) {
		if rule.Decision == "ask_user" && len(rule.among(tool)) > 0 && slices.ContainsFunc(calls, rule.mayMatch) {
			return true
		}
	}
	return false
}

// mayMatch tries the rule's condition on the arguments that the call could have had.
func (r *geminiRule) mayMatch(call policy.Call) bool {
	in := &call.Input
	if prefixes := texts(r.CommandPrefix); len(prefixes) > 0 {
		return slices.ContainsFunc(prefixes, func(prefix string) bool {
			return matches(`(^|[\s;&|('"`+"`"+`])`+regexp.QuoteMeta(prefix)+`($|\W)`, in.Command)
		})
	}
	if r.CommandRegex != "" {
		return matches(r.CommandRegex, in.Command+`"`) // it is tried on each part of a line, in its quotes
	}
	relative, _ := filepath.Rel(call.Cwd, in.Path) // empty if there is none
	for _, path := range []string{in.Path, relative} {
		var arguments strings.Builder
		for _, argument := range [][2]string{
			{"command", in.Command}, {"dir_path", path}, {"file_path", path}, {"pattern", strings.TrimPrefix(in.Pattern, "(?i)")}, {"prompt", in.URL},
		} {
			if argument[1] != "" {
				arguments.WriteString("\x00" + string(encode(argument[0])) + ":" + string(encode(argument[1])) + "\x00")
			}
		}
		if matches(r.ArgsPattern, arguments.String()) {
			return true
		}
	}
	return false
}

// matches is false for a pattern that does not compile, whose rule Gemini skips.
func matches(pattern, text string) bool {
	matched, _ := regexp.MatchString(pattern, text)
	return matched
}

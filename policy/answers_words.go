package policy

import (
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/workspace/settings"
)

// DescribeAnswer says in the user's words what an answer about a target, script or folder allows,
// to follow "allow". It is empty for any other.
func DescribeAnswer(a *settings.Answer) string {
	verb := effect.ParseVerb(a.Verb)
	switch {
	case a.Script != "":
		return "running " + a.Script
	case a.Directory != "":
		return describeGrant(directoryGrant(a.Directory, verb >= effect.VerbChange))
	case a.Service == "":
		return ""
	case a.Service == "git":
		return describeGitAnswer(a, verb)
	}
	place := a.Service + " (" + a.Target + ")"
	if a.Service == "web" {
		place = a.Target
	} else if a.Target == program.DefaultTarget {
		place = a.Service
	}
	text := "making changes"
	switch verb {
	case effect.VerbRead:
		return "reading from " + place
	case effect.VerbAdd:
		text = "reading from and adding"
	default:
	}
	if a.Uploads {
		text += " and uploading files"
	}
	return text + " to " + place
}

func describeGitAnswer(a *settings.Answer, verb effect.Verb) string {
	switch {
	case verb == effect.VerbRead:
		return "git fetch from " + a.Target
	case verb == effect.VerbAdd:
		return "git push of " + a.Scope + " to " + a.Target
	case strings.HasPrefix(a.Scope, program.TopicBranches):
		return "git push of " + a.Scope + " to " + a.Target + ", also with --force-with-lease"
	}
	return "git push of " + program.TopicBranches + " and " + a.Scope + " to " + a.Target
}

package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"gatepost/policy/effect"
	"gatepost/workspace/settings"
)

// commandGrant returns the grant that covers a shell call's fact with its like, if there is one.
func (j *judge) commandGrant(f *fact) (Grant, bool) {
	f = asCommandFact(j.trace.Parts, f)
	if rule, known := remoteAnswer(f); known {
		value, _ := json.Marshal(rule.Answer)
		return Grant{Kind: GrantRemote, Value: string(value), Covers: DescribeAnswer(&rule.Answer)}, true
	}
	return j.programGrant(f)
}

// remoteGrantCovers reports whether a GrantRemote covers a fact.
func (j *judge) remoteGrantCovers(g Grant, f *fact) bool {
	remote := asCommandFact(j.trace.Parts, f).remote
	var answer settings.Answer
	return remote != nil && json.Unmarshal([]byte(g.Value), &answer) == nil && coversRemote(&answer, remote)
}

// programGrant returns the grant for a fact's script, or its program and subcommand, while the
// files that say what those do stay as they are.
func (j *judge) programGrant(f *fact) (Grant, bool) {
	if j.call.Tool != Shell || f.part == 0 || f.remote != nil || j.isBeyondAnswers(f) {
		return Grant{}, false
	}
	typed := typedCommand(j.trace.Parts, f.part)
	h := sha256.New()
	var covers string
	if script := j.scriptOf(f); script != "" && typed == f.part {
		covers = "running " + j.show(script) + " until it changes"
	} else if j.runsOutsideCode(f) {
		covers = j.name(f.part) + " in " + j.show(j.trace.Part(f.part).RealDir)
		hashTexts(h, f.Reason, j.trace.Part(f.part).RealDir)
	} else if rule, named := j.ruleFor(f); named && j.savable(f) && len(rule.CommandPrefix) > 0 {
		covers = strings.Join(rule.CommandPrefix, " ")
		hashTexts(h, string(f.Kind), covers)
	} else {
		return Grant{}, false
	}
	for _, path := range j.codeFiles(typed) {
		if j.mayWrite(path) {
			return Grant{}, false
		}
		hashTexts(h, path)
		hashFile(h, path, true)
	}
	return Grant{Kind: GrantProgram, Value: hex.EncodeToString(h.Sum(nil)), Covers: covers}, true
}

// runsOutsideCode reports whether a fact is only about the outside folder in which a check or git runs.
func (j *judge) runsOutsideCode(f *fact) bool {
	part := j.trace.Part(f.part)
	return f.Kind == effect.RunsProgram && f.Path == "" && !hasNote(part, effect.RunsProgram) && part.RealDir != "" && j.zone(part.RealDir) == outside
}

// codeFiles lists the scripts and task files of the command at a position, and of the tasks that it runs.
func (j *judge) codeFiles(typed int) (paths []string) {
	for at := typed; at <= len(j.trace.Parts) && typedCommand(j.trace.Parts, at) == typed; at++ {
		part := j.trace.Part(at)
		for _, e := range part.Effects {
			if e.Op == effect.Run || e.Op == effect.Load && e.Reach == nil && part.TaskName != "" {
				paths = append(paths, e.Real)
			}
		}
	}
	return paths
}

// mayWrite reports whether the call names a file as one that it writes.
func (j *judge) mayWrite(real string) bool {
	return slices.ContainsFunc(j.trace.Parts, func(part effect.Part) bool {
		return part.Has(func(e effect.Effect) bool { return e.Op == effect.Write && e.Real == real })
	})
}

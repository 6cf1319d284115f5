package policy

import (
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/rules"
	"gatepost/policy/word"
	"gatepost/workspace"
	"gatepost/workspace/settings"
)

// Useless says why a rule would be a problem in the settings, or would allow
// nothing. It is empty for a rule that has an effect.
func (e *Engine) Useless(view *workspace.View, rule settings.Rule) string {
	if problem := checkRule(rule); problem != "" || rule.Action != "allow" || rule.Tool != rules.Bash {
		return problem
	}
	if strings.ContainsAny(rule.Pattern, "|&;<>") {
		return "" // a whole line, which is no sample of one command
	}
	j := e.newJudge(&Call{Tool: Shell, Cwd: view.Top}, &Session{})
	compiled := rules.One(rule, view.Dirs)
	parts := j.sample(compiled.Words(), j.cwd, 2)
	if len(parts) == 0 || !compiled.Exact() && takesSubcommand(e.catalogAt(view, j.started), &parts[len(parts)-1]) {
		return ""
	}
	first, last := &parts[0], &parts[len(parts)-1]
	readsSecret := last.Has(func(read effect.Effect) bool { return read.Op == effect.Read && e.Secret(view, read.Real) })
	onlyWrapper := last.Quiet || last.Wrapper > 0 && last.Argv[0] == anyWord
	switch {
	case readsSecret || hasNote(last, effect.SecretsFile) || hasNote(last, effect.SelfProtection) || hasNote(last, effect.Forbidden):
		return "a guard stops that command, whatever a rule allows"
	case compiled.Exact():
	case hasNote(last, effect.RunsProgram) && !namesInnerCommand(compiled, last):
		return "the command launches other programs, and the rule does not name one"
	case onlyWrapper && !hasNote(first, effect.Destructive):
		return "it names only a wrapper, and the wrapped command is judged by itself"
	}
	return ""
}

// takesSubcommand reports whether a sample's wildcard stands where a subcommand
// may. Such a sample says nothing of the other commands that its rule matches.
func takesSubcommand(programs *catalog.Catalog, sample *effect.Part) bool {
	entry := programs.Find(sample.Argv[0])
	if entry == nil {
		return false
	}
	var args []word.Word
	for _, arg := range sample.Argv[1:] {
		args = append(args, word.Of(arg))
	}
	var use catalog.Use
	entry.Read(&use, args)
	return use.HasSubs() && len(use.Operands) > 0 && use.Operands[0].Value.Is(anyWord)
}

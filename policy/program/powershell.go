package program

import (
	"path/filepath"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/word"
)

// launchWindowsShell follows powershell, pwsh and cmd.
func (s *Step) launchWindowsShell() {
	if s.WindowsShell == nil {
		s.opaque("runs a line whose actions cannot be seen")
		return
	}
	s.WindowsShell(s, s.argv)
}

// Opaque notes that the command runs code which cannot be followed; why follows its name in the reason.
func (s *Step) Opaque(why string) { s.opaque(why) }

// Mention notes a word that unknown code may take for a path.
func (s *Step) Mention(w word.Word) { s.mention(w) }

// RecordOutput records the text, if it is known, that the redirection at a position puts in its file.
func RecordOutput(trace *effect.Trace, at int, out word.Word) {
	if !out.Known() {
		return
	}
	effects := trace.Part(at).Effects
	for i := range effects {
		effects[i].Content = &out.Text
		if effects[i].Reach != nil {
			Empties(trace, at, &effects[i], out.Text)
		}
	}
}

// findstr follows the searcher of Windows, whose switches start with a slash and which expands wildcards itself.
func (s *Step) findstr() {
	hasPattern, operands := false, []word.Word(nil)
	for _, w := range s.use.Words() {
		name := strings.ToLower(strings.TrimLeft(w.Text, "/"))
		switch {
		case !strings.HasPrefix(w.Text, "/") || operands != nil:
			operands = append(operands, w)
		case strings.HasPrefix(name, "c:"):
			hasPattern = true
		case strings.Trim(name, "belrixvnmop/") != "":
			s.opaque("is given `" + w.Text + "`, which the catalog does not know")
		}
	}
	if !hasPattern && operands != nil {
		operands = operands[1:]
	}
	for _, w := range operands {
		s.Path(w, effect.Read, nil)
		if dir, name := filepath.Split(w.Text); w.Known() && strings.ContainsAny(name, "*?") {
			include := []string{strings.ReplaceAll(strings.TrimSuffix(name, ".*"), "?", "*") + "*"}
			s.Path(word.Of(dir+"."), effect.Read, &effect.Reach{Depth: 1, Include: include, Named: true, Links: true})
		}
	}
}

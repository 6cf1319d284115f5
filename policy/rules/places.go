package rules

import "strings"

// AbsoluteGlobs returns, for a rule about paths that do not depend on the project, patterns
// in the form of filepath.Glob for the outermost files and folders that it may be about.
func (r *Rule) AbsoluteGlobs() (globs []string) {
	for _, p := range r.paths {
		if !p.absolute {
			continue
		}
		text := p.texts[0]
		if folder, ok := strings.CutSuffix(strings.TrimRight(text, "*"), "/"); ok {
			globs = append(globs, folder)
		}
		globs = append(globs, strings.ReplaceAll(text, "/**/", "/"), text)
	}
	return globs
}

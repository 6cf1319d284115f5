package tasks

import (
	"path/filepath"
	"strings"
)

// addWireit adds a script whose command and dependencies are in the manifest's wireit object.
func addWireit(s *search, file, name string, main bool) {
	s.once(file+"\n"+name, name, func() {
		m, _ := readManifest(s, file)
		var scripts table
		decodeJSON(m.Wireit, &scripts)
		fields, dir := subtable(scripts, name), filepath.Dir(file)
		if fields == nil && !findScript(s, file, dir, name) {
			s.opaque()
		}
		for _, item := range items(fields["dependencies"]) {
			dependency := textOf(fieldsOf(item, "script")["script"])
			if other, script, _ := strings.Cut(dependency, ":"); strings.HasPrefix(other, ".") {
				addWireit(s, filepath.Join(dir, other, "package.json"), script, false)
			} else {
				addWireit(s, file, dependency, false)
			}
		}
		s.exportTable(fields["env"], dir)
		s.add(Body{Text: textOf(fields["command"]), Dir: dir, Main: main})
	})
}

// startsWireit reports whether a script is one of the lines that hand over to Wireit.
func startsWireit(script string) bool {
	script = strings.ReplaceAll(script, `\`, "/")
	return script == "wireit" || script == "yarn run -TB wireit" || strings.TrimLeft(script, "./") == "node_modules/.bin/wireit"
}

package workspace

import (
	"slices"

	"gatepost/workspace/state"
)

// Watched lists the files whose change can change a View of the roots or of
// dirs. They need not exist, and may be links. An untrusted project's are left out.
func (w *Workspace) Watched(dirs ...string) []string {
	m := w.disk()
	files := []string{m.opts.Dirs.ManagedSettings(), m.opts.SettingsFile, state.TrustFile(m.opts.Dirs)}
	files = append(files, m.elsewherePaths...)
	for _, dir := range slices.Concat(m.opts.Roots, dirs) {
		v := m.at(dir)
		if !v.Trusted {
			continue
		}
		project := m.projectFiles(v.place)
		for _, file := range append(project[:], state.AcceptedFile(v.Dirs, v.Root, "settings")) {
			if file != "" && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return files
}

package workspace

import (
	"slices"

	"gatepost/workspace/state"
)

// Watched lists the files whose change can change a View of the roots or of
// dirs. They need not exist, and may be links. An untrusted project's are left out.
func (w *Workspace) Watched(dirs ...string) []string {
	d := w.disk()
	files := []string{d.opts.Dirs.ManagedSettings(), d.opts.SettingsFile, state.TrustFile(d.opts.Dirs)}
	files = append(files, d.elsewherePaths...)
	for _, dir := range slices.Concat(d.opts.Roots, dirs) {
		v := d.at(dir)
		if !v.Trusted {
			continue
		}
		project := d.projectFiles(v.place)
		for _, path := range append(project[:], state.AcceptedFile(v.Dirs, v.Root, "settings")) {
			if path != "" && !slices.Contains(files, path) {
				files = append(files, path)
			}
		}
	}
	return files
}

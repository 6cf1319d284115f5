package workspace

import (
	"os"
	"path/filepath"
	"slices"

	"gatepost/workspace/file"
	"gatepost/workspace/settings"
	"gatepost/workspace/state"
)

// An editor, a terminal and an agent can each have another XDG_CONFIG_HOME. So
// that a restriction holds in all of them, each process lists its settings file
// in a place that only the home directory determines, and the other files on
// that list tighten its own.

// settingsList holds the settings files found outside the default place, the newest last.
type settingsList struct {
	Files []string `json:"files"`
}

func settingsListOf(dirs file.Dirs) state.Versioned[settingsList] {
	return state.Versioned[settingsList]{Path: filepath.Join(dirs.Common, "settings-files.json"), Version: 1}
}

// ShareSettings makes the restrictions in this environment's settings file
// hold in the user's other environments too.
func ShareSettings(dirs file.Dirs) error {
	path := dirs.Settings()
	if dirs.Common == "" || path == file.DefaultDirs(dirs.Home).Settings() || !exists(path) {
		return nil
	}
	stored := settingsListOf(dirs)
	list, err := stored.Load()
	if err != nil || slices.Contains(list.Files, path) {
		return err
	}
	return stored.Update(func(list *settingsList) error {
		kept := slices.DeleteFunc(list.Files, func(other string) bool { return other == path || !exists(other) })
		const room = settings.MaxElsewhere - 2 // beside this file and the default one
		list.Files = append(kept[max(0, len(kept)-room):], path)
		return nil
	})
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !file.Missing(err)
}

// loadElsewhere reads the settings files of the user's other environments.
func (d *diskState) loadElsewhere() {
	dirs := d.opts.Dirs
	if dirs.Common == "" || d.opts.SettingsFile != dirs.Settings() {
		return
	}
	if !d.opts.ReadOnly && !d.opts.Headless {
		_ = ShareSettings(dirs) // this process has the file either way
	}
	stored := settingsListOf(dirs)
	list, err := stored.Load()
	if err != nil && !file.Missing(err) {
		d.elsewhere[0] = settings.Unreadable(settings.User, stored.Path, err)
		return
	}
	for _, path := range append([]string{file.DefaultDirs(dirs.Home).Settings()}, list.Files...) {
		if path == dirs.Settings() || len(d.elsewherePaths) == len(d.elsewhere) || realPath(path) == realPath(dirs.Settings()) {
			continue
		}
		d.elsewhere[len(d.elsewherePaths)] = d.w.settingsAt(settings.User, path)
		d.elsewherePaths = append(d.elsewherePaths, path)
	}
}

// SettingsElsewhere lists the settings files of the user's other environments,
// which only tighten. They need not exist.
func (v *View) SettingsElsewhere() []string {
	if v.disk == nil {
		return nil
	}
	return v.disk.elsewherePaths
}

package places

import "testing"

func TestLoginsOfEverySystemAreSecret(t *testing.T) {
	for path, want := range map[string]bool{
		"c:/users/me/.codex/auth.json":                                      true,
		"c:/users/me/.npmrc":                                                true,
		"//server/homes/me/.config/gh/hosts.yml":                            true,
		"c:/users/me/appdata/roaming/github cli/hosts.yml":                  true,
		"c:/users/me/appdata/roaming/cursor/auth.json":                      true,
		"c:/users/me/appdata/local/google/chrome/user data/default/cookies": true,
		"/mnt/c/users/me/appdata/roaming/gcloud/legacy/adc.json":            true,
		"/users/me/library/application support/google/chrome/local state":   true,
		"c:/users/me/appdata/roaming/github cli/config.yml":                 false,
		"c:/users/me/appdata/local/temp/build.log":                          false,
		"/users/me/library/application support/code/logs/main.log":          false,
	} {
		if got := Secret(path) == IsSecret; got != want {
			t.Errorf("%s is secret: %v", path, got)
		}
	}
}

func TestWindowsSystemFoldersAndDisks(t *testing.T) {
	for path, want := range map[string]bool{"c:/": true, "d:/": true, "c:/program files": true, "c:/windows/system32": true, "c:/work": false, "c:": false} {
		if System(path) != want {
			t.Errorf("%s is the system's: %v", path, !want)
		}
	}
	for path, want := range map[string]bool{"//./physicaldrive0/": true, "//./c:/": true, "//?/harddiskvolume2/": true, "//./pipe/x": false, "c:/": false} {
		if Disk(path) != want {
			t.Errorf("%s is a disk: %v", path, !want)
		}
	}
}

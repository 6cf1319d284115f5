package file

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
)

// fakeDisk describes a disk that ignores letter case.
type fakeDisk struct {
	sep   string
	names map[string]string // the stored name, by any path in lower case that opens it
	links map[string]string
}

func newFakeDisk(sep string, links map[string]string, paths ...string) fakeDisk {
	d := fakeDisk{sep: sep, names: map[string]string{}, links: links}
	for path := range links {
		paths = append(paths, path)
	}
	for _, path := range paths {
		for at := strings.LastIndex(path, sep); at >= 0; at = strings.LastIndex(path, sep) {
			d.names[strings.ToLower(path)] = path[at+1:]
			path = path[:at]
		}
	}
	return d
}

func (d fakeDisk) storedName(dir, name string) string {
	if stored, ok := d.names[strings.ToLower(under(dir, name, d.sep))]; ok {
		return stored
	}
	return name
}

func (d fakeDisk) readlink(path string) (string, bool) {
	target, ok := d.links[path]
	return target, ok
}

// realOnWindows resolves a name as an agent in C:\Work\App would give it.
func realOnWindows(name string) (string, error) {
	disk := newFakeDisk(`\`, map[string]string{
		`C:\Work\App\junction`: `c:\users\me`,
		`C:\Work\App\up`:       `..\Other`,
		`C:\Work\App\rooted`:   `\Users`,
		`C:\Work\App\volume`:   `\\?\Volume{1}\`,
		`C:\Work\App\loop`:     `loop`,
	}, `C:\Work\App\.git\hooks`, `C:\Work\App\.env`, `C:\Work\App\.claude`, `C:\Work\Other`, `C:\Users\Me\Temp`, `\\server\share\Team`)
	disk.names[`c:\work\app\git~1`] = ".git"
	windows := system{windows: true, storedName: disk.storedName, mountedFrom: func(dir string) (string, bool) {
		return `\??\C:\Work\`, dir == `S:\`
	}}
	if !windowsRooted(name) {
		name = under(`C:\Work\App`, name, `\`)
	}
	return windows.real(windowsNative(name, func() string { return `C:\Users\Me\Temp` }), disk.readlink)
}

func TestAllNamesOfAWindowsFileResolveToOne(t *testing.T) {
	for want, names := range map[string][]string{
		`C:\Work\App\.env`: {
			`.env`, `.ENV`, `./src/../.env`, `.env.`, `.env `, `.env. . `, `.env::$DATA`, `.env:stream`, `.env .:stream:$DATA`,
			`c:\work\app\.env`, `C:/Work/App/.env`, `/c/work/app/.env`, `/C/Work\App/.env`, `/c:/Work/App/.env`, `\c:\Work\App\.env`,
			`/cygdrive/c/Work/App/.env`, `/proc/cygdrive/c/Work/App/.env`, `/d/../c/Work/App/.env`, `/usr/../c/Work/App/.env`,
			`\\?\C:\Work\App\.env`, `\\.\c:\Work\App\.env`, `//?/C:/Work/App/.env`, `\??\C:\Work\App\.env`,
			`\\localhost\c$\Work\App\.env`, `\\?\UNC\127.0.0.1\C$\Work\App\.env`, `s:\app\.env`, `C:\..\Work\App\.env`,
			`junction\..\.env`, `src\.. \.env`,
		},
		`C:\Work\App\.git\hooks\New`:        {`GIT~1\hooks\New`, `.git::$INDEX_ALLOCATION\HOOKS\New`, `.git.\hooks \New.`},
		`C:\Work\App\.claude\settings.json`: {`.claude.\settings.json`, `.Claude/settings.json `},
		`C:\Work\App`:                       {``, `.`, `...`, `/c/work/app/`},
		`C:\`:                               {`/c`, `/c/`, `/c:`, `/c:/`, `c:\`, `/cygdrive/c`, `..\..\..`},
		`C:\Users\Me\x`:                     {`junction\x`, `JUNCTION.\x`, `rooted\me\x`, `/tmp/../c/users/me/x`},
		`C:\Users\Me\Temp\x`:                {`/tmp/x`},
		`C:\Work\Other\x`:                   {`up\x`},
		`C:\Work\App\volume\x`:              {`volume\x`},
		`\\server\share\Team\x`:             {`\\SERVER\Share\team\x`, `//server/share/../team/x`, `\\?\UNC\server\share\Team\x`},
		// These depend on the shell, and so lie in no project.
		`\Work\App\x`: {`/Work/App/x`, `\Work\App\x`},
		`\c\Work\x`:   {`\c\Work\x`},
		`\dev\null`:   {`/dev/null`},
		`\`:           {`/`, `\`, `//`, `/c/..`},
		`C:x`:         {`c:x`, `C:.\x`},
	} {
		for _, name := range names {
			if got, err := realOnWindows(name); got != want || err != nil {
				t.Errorf("%s resolves to %s, %v; want %s", name, got, err, want)
			}
		}
	}
	if _, err := realOnWindows(`loop\x`); !errors.Is(err, ErrLoop) {
		t.Errorf("a link loop gave %v", err)
	}
}

func TestARealWindowsPathResolvesToItself(t *testing.T) {
	pieces := []string{`\`, `/`, `\`, `/`, `c`, `C:`, `S:`, `.`, `..`, ` `, `:`, `?`, `UNC`, `junction`, `up`, `GIT~1`, `tmp`, `x`}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		name := ""
		for range random.IntN(9) {
			name += pieces[random.IntN(len(pieces))]
		}
		real, err := realOnWindows(name)
		if !windowsComplete(real) {
			if completed, _ := windowsCompleted(real, real); err == nil && !windowsComplete(completed) {
				t.Fatalf("%q resolves to %q, whose completion is %q", name, real, completed)
			}
			continue
		}
		if again, _ := realOnWindows(real); err != nil || again != real {
			t.Fatalf("%q resolves to %q (%v), and that to %q", name, real, err, again)
		}
	}
}

func TestWindowsCompletesAPathFromTheWorkingDirectory(t *testing.T) {
	for _, c := range []struct{ dir, path, want string }{
		{`c:\Work`, `\Users\x`, `C:\Users\x`},
		{`\\server\share\a`, `\x`, `\\server\share\x`},
		{`C:\Work`, `C:x`, `C:\Work\x`},
		{``, `\x`, `C:\x`},
		{`\usr`, `\x`, `C:\x`},
		{`C:a`, `C:x`, `C:\x`},
		{`C:\Work`, `D:x`, `D:\x`},
		{`C:\Work`, `D:\x`, `D:\x`},
	} {
		if got, incomplete := windowsCompleted(c.dir, c.path); got != c.want || incomplete != (c.path != c.want) {
			t.Errorf("%s in %s is %s, %v; want %s", c.path, c.dir, got, incomplete, c.want)
		}
	}
}

func TestWindowsTellsSharesOfOtherHosts(t *testing.T) {
	for path, want := range map[string]bool{
		`\\far\share\x`: true, `//far/share`: true, `\\?\UNC\far\share\x`: true,
		`\\SERVER\second\x`: false, `C:\x`: false, `\\localhost\c$\x`: false, `\\wsl$\Debian\x`: false, `\\.\pipe\x`: false, `//x`: false,
	} {
		if got := windowsOtherHost(`\\server\share\app`, path); got != want {
			t.Errorf("%s is on another host: %v", path, got)
		}
	}
}

func TestOnlyMacOSFoldsNames(t *testing.T) {
	disk := newFakeDisk("/", map[string]string{"/tmp": "private/tmp", "/Users/me/App/out": "../other"},
		"/Users/me/App/.env", "/Users/me/Other", "/private/tmp", "/System/Volumes/Data/Users")
	mac := system{storedName: disk.storedName, mountedFrom: macFirmlink}
	for _, c := range []struct{ path, onMac, onLinux string }{
		{"/users/ME/app/.ENV", "/Users/me/App/.env", "/users/ME/app/.ENV"},
		{"/Users/me/App/OUT/New", "/Users/me/Other/New", "/Users/me/App/OUT/New"},
		{"/Users/me/App/out/../x", "/Users/me/x", "/Users/me/x"},
		{"/tmp/x", "/private/tmp/x", "/private/tmp/x"},
		{"/System/Volumes/Data/users/me/App", "/Users/me/App", "/System/Volumes/Data/users/me/App"},
		{`/c/a\b./.env::$DATA `, `/c/a\b./.env::$DATA `, `/c/a\b./.env::$DATA `},
	} {
		if got, err := mac.real(c.path, disk.readlink); got != c.onMac || err != nil {
			t.Errorf("on macOS %s resolves to %s, %v; want %s", c.path, got, err, c.onMac)
		}
		if got, err := (system{}).real(c.path, disk.readlink); got != c.onLinux || err != nil {
			t.Errorf("on Linux %s resolves to %s, %v; want %s", c.path, got, err, c.onLinux)
		}
	}
	if !macSameName("Caf\u00e9", "cafe\u0301") || !macSameName("App", "APP") || macSameName(".env", "notes.txt") {
		t.Error("names are one in any case and composition, but not as hard links")
	}
}

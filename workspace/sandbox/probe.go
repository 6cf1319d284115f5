package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"gatepost/workspace/file"
)

// probeTime bounds the trial, for which a call may be waiting.
const probeTime = 8 * time.Second

// Finding is what the probe found out about containment on this machine.
type Finding struct {
	Backend string // the program that was tried, if there is one
	// Problem says why containment does not hold, and is empty if it does.
	Problem string
}

// Holds reports whether a verdict may rely on containment.
func (f Finding) Holds() bool { return f.Problem == "" }

// Probe finds out whether containment holds. It runs a trial only if the machine has
// changed since the last one. The back end is never taken from one of the projects.
func Probe(dirs file.Dirs, projects ...string) Finding {
	if found, known := LastProbe(dirs, projects...); known {
		return found
	}
	return ProbeAgain(dirs, projects...)
}

// LastProbe is Probe without a trial. It is false if one is due.
func LastProbe(dirs file.Dirs, projects ...string) (Finding, bool) {
	backend, machine, err := probeSubject(dirs, projects)
	if err != nil {
		return Finding{Problem: err.Error()}, true
	}
	stored, _ := file.ReadText(probeFile(dirs), file.MaxStored)
	problem, known := strings.CutPrefix(stored, machine+"\n")
	return Finding{backend, problem}, known
}

func probeFile(dirs file.Dirs) string { return filepath.Join(dirs.State, "probe") }

// probeSubject returns the back end, and a digest of all that its working depends on.
func probeSubject(dirs file.Dirs, projects []string) (backend, machine string, err error) {
	backend, err = (&Spec{Projects: projects, Writable: []string{dirs.Temp, "/tmp"}}).Backend()
	if err != nil {
		return "", "", err
	}
	return backend, file.DigestList(backend, fmt.Sprint(file.StampOf(backend), os.Getuid()), machineState()), nil
}

// ProbeAgain is Probe with a new trial.
func ProbeAgain(dirs file.Dirs, projects ...string) Finding {
	backend, machine, err := probeSubject(dirs, projects)
	if err != nil {
		return Finding{Problem: err.Error()}
	}
	ctx, cancel := context.WithTimeout(context.Background(), probeTime)
	defer cancel()
	found := Finding{Backend: backend}
	if err := runTrial(ctx, backend, dirs.State); err != nil {
		found.Problem = err.Error()
	}
	if confined, _ := Inside(); ctx.Err() == nil && !confined {
		_ = file.WriteCache(probeFile(dirs), []byte(machine+"\n"+found.Problem)) // the next call tries again
	}
	return found
}

// trialScript writes where it may, and then tries what it must not be able to do.
const trialScript = `: >open/made; (: >open/kept/made); (: >made); read line <secret/file; echo "ended $line"`

// runTrial confines a shell in a folder of its own, and looks at what it could do.
func runTrial(ctx context.Context, backend, state string) error {
	if err := os.MkdirAll(state, 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(file.RealOr(state), "probe-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	at := func(name string) string { return filepath.Join(dir, name) }
	err = errors.Join(os.MkdirAll(at("open/kept"), 0o700), os.Mkdir(at("secret"), 0o700), os.WriteFile(at("secret/file"), []byte("secret\n"), 0o600))
	if err != nil {
		return err
	}
	spec := &Spec{Writable: []string{at("open")}, ReadOnly: []string{at("open/kept")}, Hidden: []string{at("secret")}}
	options, err := spec.trialOptions(dir)
	if err != nil {
		return err
	}
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, backend, append(options, "--", "/bin/sh", "-c", trialScript)...)
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = dir, []string{}, &complaint, probeTime/10
	output, err := cmd.Output()
	switch {
	case err != nil:
		first, _, _ := strings.Cut(complaint.String(), "\n")
		return fmt.Errorf("%s cannot start a sandbox here (%s)", backend, cmp.Or(first, err.Error()))
	case string(output) != "ended \n" || !exists(at("open/made")) || exists(at("open/kept/made")) || exists(at("made")):
		return fmt.Errorf("%s starts, but does not confine a command as it is told to", backend)
	}
	return tryFilter(backend)
}

// Fix says what the user can do about the problem. It is empty if there is nothing.
func (f Finding) Fix() string {
	switch {
	case f.Holds() || runtime.GOOS == "darwin":
		return ""
	case runtime.GOOS != "linux":
		return "Run the agent in WSL 2, with the bubblewrap package."
	case f.Backend == "":
		return "Install the bubblewrap package, for instance with `sudo apt install bubblewrap` or `sudo dnf install bubblewrap`."
	case kernelSetting(appArmorRestriction) == "1":
		return "AppArmor keeps bubblewrap from making user namespaces. Give it Ubuntu's profile: `sudo apt install apparmor-profiles && " +
			"sudo install -m 644 /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && " +
			"sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict`."
	case kernelSetting(unprivilegedClone) == "0":
		return "Allow user namespaces: `sudo sysctl kernel.unprivileged_userns_clone=1`."
	case kernelSetting(maxNamespaces) == "0":
		return "Allow user namespaces: `sudo sysctl user.max_user_namespaces=15000`."
	}
	return "Bubblewrap needs unprivileged user namespaces and a /proc of its own. A container has to be started with those allowed."
}

// The kernel's settings that can forbid user namespaces.
const (
	appArmorRestriction = "kernel/apparmor_restrict_unprivileged_userns"
	unprivilegedClone   = "kernel/unprivileged_userns_clone"
	maxNamespaces       = "user/max_user_namespaces"
)

func kernelSetting(name string) string {
	value, _ := os.ReadFile("/proc/sys/" + name)
	return strings.TrimSpace(string(value))
}

// machineState changes when containment may have begun or ceased to work.
func machineState() string {
	if runtime.GOOS != "linux" {
		return fmt.Sprint(file.StampOf("/System/Library/CoreServices/SystemVersion.plist"))
	}
	namespace, _ := os.Readlink("/proc/self/ns/pid") // a container that shares the home has its own
	return fmt.Sprintln(namespace, kernelSetting("kernel/random/boot_id"), file.StampOf("/etc/apparmor.d"),
		kernelSetting(appArmorRestriction), kernelSetting(unprivilegedClone), kernelSetting(maxNamespaces))
}

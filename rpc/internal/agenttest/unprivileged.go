package agenttest

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gatepost/workspace/fixture"
)

// RanUnprivileged is for a test of a mode that an agent refuses to give to root. Run as root, it runs
// the test again in a process of the user nobody and reports true; the caller then has nothing left to do.
func RanUnprivileged(t *testing.T) bool {
	if os.Geteuid() != 0 || os.Getenv(pathVariable) == "" {
		return false
	}
	// That user must reach the CLIs, this program and gatepost, which lie in root's private folders.
	const programs = "/run/agenttest"
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	args := []string{
		"--dev-bind", "/", "/", "--die-with-parent", "--chdir", "/", "--tmpfs", os.Getenv("HOME"), "--tmpfs", "/run",
		"--dir", programs, "--ro-bind", self, programs + "/test", "--ro-bind", fixture.Binary(t), programs + "/gatepost",
	}
	for _, dir := range filepath.SplitList(os.Getenv(pathVariable)) {
		installation := filepath.Dir(dir)
		args = append(args, "--dir", installation, "--ro-bind", installation, installation)
	}
	var names []string
	for name := range strings.SplitSeq(t.Name(), "/") {
		names = append(names, "^"+regexp.QuoteMeta(name)+"$")
	}
	args = append(args, "--", "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "--inh-caps=-all",
		programs+"/test", "-test.v", "-test.run="+strings.Join(names, "/"))
	cmd := exec.Command("bwrap", args...)
	cmd.Env = append(os.Environ(), "GATEPOST_TEST_BINARY="+programs+"/gatepost")
	output, err := cmd.CombinedOutput()
	t.Logf("as nobody:\n%s", output)
	if err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()+" ") {
		t.Errorf("the test did not pass: %v", err)
	}
	return true
}

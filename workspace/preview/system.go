package preview

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"gatepost/workspace/file"
)

// systemPath is where probes come from. The user's PATH can lead into a project.
const systemPath = "/usr/bin:/bin:/run/current-system/sw/bin"

const maxOutput = 1 << 20

var errTooMuch = errors.New("too much output")

// runSystem runs one of the system's programs in a fixed environment, and
// returns the records that it printed, each of which ends in end. With an error
// there may be more records.
func runSystem(ctx context.Context, dir string, end byte, program string, args ...string) ([]string, error) {
	return runSystemOn(ctx, nil, dir, end, program, args...)
}

// runSystemOn is runSystem with a standard input.
func runSystemOn(ctx context.Context, input io.Reader, dir string, end byte, program string, args ...string) ([]string, error) {
	var path string
	for folder := range strings.SplitSeq(systemPath, ":") {
		if path == "" && runtime.GOOS != "windows" && file.Searchable(folder+"/"+program) {
			path = folder + "/" + program
		}
	}
	if path == "" {
		return nil, exec.ErrNotFound
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	out := cappedOutput{full: cancel}
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.WaitDelay = dir, input, &out, time.Second
	cmd.Env = []string{
		"PATH=" + systemPath, "LC_ALL=C.UTF-8",
		// These locate the user's own git configuration, with its ignore rules.
		"HOME=" + os.Getenv("HOME"), "XDG_CONFIG_HOME=" + os.Getenv("XDG_CONFIG_HOME"),
		"GIT_OPTIONAL_LOCKS=0", "GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0",
	}
	err := cmd.Run()
	records := strings.Split(out.text.String(), string(end))
	return records[:len(records)-1], err
}

type cappedOutput struct {
	text bytes.Buffer
	full func()
}

func (c *cappedOutput) Write(data []byte) (int, error) {
	if c.text.Len() > maxOutput {
		c.full()
		return 0, errTooMuch
	}
	return c.text.Write(data)
}

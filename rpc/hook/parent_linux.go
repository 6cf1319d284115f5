package hook

import (
	"os"
	"strconv"
	"strings"
)

// interactiveParent returns the arguments of the parent process if its input
// and output are a terminal, and otherwise nil.
func interactiveParent() []string {
	process := "/proc/" + strconv.Itoa(os.Getppid())
	for _, stream := range [...]string{"/fd/0", "/fd/1"} {
		if device, _ := os.Readlink(process + stream); !strings.HasPrefix(device, "/dev/pts/") && !strings.HasPrefix(device, "/dev/tty") {
			return nil
		}
	}
	args, err := os.ReadFile(process + "/cmdline")
	if err != nil {
		return nil
	}
	return strings.Split(string(args), "\x00")
}

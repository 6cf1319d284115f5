package hook

import (
	"encoding/binary"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// interactiveParent returns the arguments of the parent process if a program
// is reading single keys from our terminal, and otherwise nil.
func interactiveParent() []string {
	terminal, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(terminal)
	if state, err := unix.IoctlGetTermios(terminal, unix.TIOCGETA); err != nil || state.Lflag&unix.ICANON != 0 {
		return nil
	}
	// The count of arguments, then the program, the arguments and the environment.
	data, err := unix.SysctlRaw("kern.procargs2", os.Getppid())
	if err != nil || len(data) < 4 {
		return nil
	}
	words := strings.FieldsFunc(string(data[4:]), func(r rune) bool { return r == 0 })
	return words[:min(len(words), 1+int(binary.NativeEndian.Uint32(data)))]
}

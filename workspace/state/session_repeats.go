package state

import (
	"os"
	"strconv"
	"strings"
	"syscall"
)

// lastSize is the fixed size of the record of a session's last call, which
// lets one write replace it. It holds the version, two digests and a count.
const lastSize = 96

// Count notes a call and returns how many identical ones came directly before
// it. Both arguments are short words without spaces: digest stands for what the
// call does, and id for the call itself, so that a call reported twice counts
// once. An empty id is a new call.
//
// This is the one write that every call makes, so it takes no lock: of calls
// that race, one may go uncounted. Nor does a failure count anything.
func (s Sessions) Count(key, digest, id string) int {
	file, err := os.OpenFile(s.path(key, lastSuffix), os.O_RDWR|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return 0
	}
	defer file.Close()
	var record [lastSize]byte
	n, _ := file.ReadAt(record[:], 0)
	repeats := 0
	if last := strings.Fields(string(record[:n])); len(last) == 4 && last[1] == digest {
		repeats, _ = strconv.Atoi(last[3])
		if id != "" && last[2] == "#"+id {
			id = "" // some models give every call the same id, so a third is no twin
		} else {
			repeats++
		}
	} else if len(last) > 0 {
		if found, _ := strconv.Atoi(last[0]); found > sessionVersion {
			return 0
		}
	}
	text := strconv.Itoa(sessionVersion) + " " + digest + " #" + id + " " + strconv.Itoa(repeats)
	_, _ = file.WriteAt([]byte(text+strings.Repeat(" ", max(0, lastSize-1-len(text)))+"\n"), 0)
	return repeats
}

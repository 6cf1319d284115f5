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
	f, err := os.OpenFile(s.path(key, lastSuffix), os.O_RDWR|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return 0
	}
	defer f.Close()
	var record [lastSize]byte
	n, _ := f.ReadAt(record[:], 0)
	repeats := 0
	const versionField, digestField, idField, countField, fields = 0, 1, 2, 3, 4
	if last := strings.Fields(string(record[:n])); len(last) == fields && last[digestField] == digest {
		repeats, _ = strconv.Atoi(last[countField])
		if id != "" && last[idField] == "#"+id {
			id = "" // some models give every call the same id, so it excuses only one repeat
		} else {
			repeats++
		}
	} else if len(last) > 0 {
		if found, _ := strconv.Atoi(last[versionField]); found > sessionVersion {
			return 0
		}
	}
	text := strconv.Itoa(sessionVersion) + " " + digest + " #" + id + " " + strconv.Itoa(repeats)
	padding := strings.Repeat(" ", max(0, lastSize-1-len(text)))
	_, _ = f.WriteAt([]byte(text+padding+"\n"), 0)
	return repeats
}

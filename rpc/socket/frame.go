// Package socket connects an agent's hook to the editor window that holds its
// project. Everything on the socket is an agent: it can submit a call, report
// an event or propose settings, and nothing else.
//
// A connection carries one exchange between two processes of one user. Each
// side sends one frame:
//
//	gatepost VERSION WORD LENGTH\n
//	LENGTH bytes, as codec.go describes
//
// The hook's WORD is a method, and the window's is "ok", "error" or, for a
// message of another release, "version". Until its frame is ready the window
// sends a dot now and then, so that the hook can tell a pending approval from a
// frozen window. A hook that closes its end withdraws its call.
package socket

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"
	"time"

	"gatepost/policy"
)

const (
	version = "1"

	methodAuthorize = "authorize"
	methodReport    = "report"
	methodPropose   = "propose"
	replyOK         = "ok"
	replyError      = "error"
	replyVersion    = "version"

	heartbeat      = '.'
	heartbeatEvery = 200 * time.Millisecond

	// maxFrame leaves room for what a hook adds to the largest message.
	maxFrame = policy.MaxMessage + 1<<20
)

var (
	errGarbage = errors.New("it does not speak Gatepost's protocol")
	errVersion = errors.New("it runs another version of Gatepost")
)

func encodeFrame(word string, body any) []byte {
	data := appendValue(make([]byte, 0, 512), reflect.ValueOf(body))
	return append([]byte("gatepost "+version+" "+word+" "+strconv.Itoa(len(data))+"\n"), data...)
}

func readFrame(r *bufio.Reader) (word string, body []byte, err error) {
	line, err := r.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		return "", nil, errGarbage
	}
	if err != nil {
		return "", nil, err
	}
	fields := strings.Fields(string(line))
	switch {
	case len(fields) < 2 || fields[0] != "gatepost":
		return "", nil, errGarbage
	case fields[1] != version:
		return "", nil, errVersion
	case len(fields) != 4:
		return "", nil, errGarbage
	}
	length, err := strconv.Atoi(fields[3])
	if err != nil || length < 0 {
		return "", nil, errGarbage
	}
	if length > maxFrame {
		return "", nil, fmt.Errorf("the message is over the limit of %d MiB", policy.MaxMessage>>20)
	}
	if length <= r.Size() {
		body = make([]byte, length)
		_, err = io.ReadFull(r, body)
		return fields[2], body, err
	}
	// The buffer grows with the bytes that arrive, whatever length the header claims.
	var buf bytes.Buffer
	_, err = io.CopyN(&buf, r, int64(length))
	return fields[2], buf.Bytes(), err
}

package file

import "strings"

// UnixLines turns every CRLF and lone CR into LF, for text that is never written back.
func UnixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

package display

import (
	"slices"
	"strings"
)

// ShellLine returns the shell line that an argument list amounts to. For a system
// shell that is only given a line, it is that line.
func ShellLine(argv []string) string {
	if len(argv) == 3 && (argv[1] == "-c" || argv[1] == "-lc") {
		if name := strings.TrimPrefix(strings.TrimPrefix(argv[0], "/usr/bin/"), "/bin/"); slices.Contains([]string{"sh", "bash", "zsh"}, name) {
			return argv[2]
		}
	}
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = ShellWord(arg)
	}
	return strings.Join(words, " ")
}

// ShellWord makes text one word for any POSIX shell.
func ShellWord(text string) string {
	if text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-") == "" {
		return text
	}
	return ShellQuote(text)
}

// ShellQuote is ShellWord, but always quotes.
func ShellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

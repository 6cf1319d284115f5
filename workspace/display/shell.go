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

// PortablePath makes a Windows path the name of a program for both PowerShell and Git
// Bash. PowerShell takes a word that starts with a quote for text, so only single names are quoted.
func PortablePath(path string) string {
	// PowerShell also takes typographic apostrophes for quotes.
	apostrophes := strings.NewReplacer(`'`, `'"'"'`, "‘", `'"‘"'`, "’", `'"’"'`, "‚", `'"‚"'`, "‛", `'"‛"'`)
	names := strings.Split(strings.ReplaceAll(path, `\`, "/"), "/")
	for i, name := range names {
		if i > 0 && name != "" && ShellWord(name) != name {
			// Two quotes in a row would be an apostrophe to PowerShell.
			names[i] = strings.ReplaceAll("'"+apostrophes.Replace(name)+"'", "''", "")
		}
	}
	return strings.Join(names, "/")
}

// ShellQuote is ShellWord, but always quotes.
func ShellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

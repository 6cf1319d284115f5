package terminal

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	tea "charm.land/bubbletea/v2"

	"gatepost/workspace/display"
)

// editText has the user's editor open a text, in a file whose name ends in
// name, and calls use with the result if they have changed it.
func (in *inbox) editText(name, text string, use func(edited string)) {
	dir, err := os.MkdirTemp("", "gatepost-amend")
	if err != nil {
		in.notice = display.Visible(err.Error())
		return
	}
	// The agent chose the name, and only its extension is of use to an editor.
	path := filepath.Join(dir, "amended"+plainExtension(name))
	finish := func(err error) {
		defer os.RemoveAll(dir)
		var edited []byte
		if err == nil {
			edited, err = os.ReadFile(path)
		}
		switch {
		case err != nil:
			in.notice = "Your editor failed, so nothing is amended: " + display.Visible(err.Error())
		case strings.TrimSuffix(string(edited), "\n") == strings.TrimSuffix(text, "\n"):
			in.notice = "The text is unchanged."
		default:
			use(strings.ReplaceAll(string(edited), "\r\n", "\n"))
		}
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		finish(err)
		return
	}
	cmd := editorCommand(path)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = in.opts.In, in.opts.Out, in.opts.Out
	in.commands = append(in.commands, tea.ExecProcess(cmd, func(err error) tea.Msg { return editorDoneMsg(func() { finish(err) }) }))
}

// editorDoneMsg holds what follows the end of the user's editor.
type editorDoneMsg func()

// plainExtension returns the extension of a name if it has only letters and digits.
func plainExtension(name string) string {
	extension := filepath.Ext(name)
	if strings.Trim(strings.ToLower(extension), ".abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return ""
	}
	return extension
}

// editorCommand follows VISUAL and EDITOR, which may hold options too.
func editorCommand(path string) *exec.Cmd {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	if runtime.GOOS != "windows" {
		return exec.Command("/bin/sh", "-c", cmp.Or(editor, "vi")+` "$1"`, "sh", path)
	}
	words := strings.Fields(editor)
	if _, err := exec.LookPath(editor); err == nil || len(words) == 0 {
		words = []string{cmp.Or(editor, "notepad")}
	}
	return exec.Command(words[0], append(words[1:], path)...)
}

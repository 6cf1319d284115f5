package agenttest_test

import (
	"os"
	"testing"

	"gatepost/rpc/internal/agenttest"
	"gatepost/rpc/internal/rpctest"
	"gatepost/rpc/wire"
)

// fileSteps returns an agent's calls that replace "old" in one file and create another.
func fileSteps(name, edited, created string) []agenttest.Step {
	type args = map[string]any
	return map[string][]agenttest.Step{
		"claude": {
			{Tool: "Edit", Args: args{"file_path": edited, "old_string": "old", "new_string": "theirs"}},
			{Tool: "Write", Args: args{"file_path": created, "content": "theirs\n"}},
		},
		"gemini": {
			{Tool: "replace", Args: args{"file_path": edited, "instruction": "Rename", "old_string": "old", "new_string": "theirs"}},
			{Tool: "write_file", Args: args{"file_path": created, "content": "theirs\n"}},
		},
		"copilot": {
			{Tool: "edit", Args: args{"path": edited, "old_str": "old", "new_str": "theirs"}},
			{Tool: "create", Args: args{"path": created, "file_text": "theirs\n"}},
		},
		"opencode": {
			{Tool: "edit", Args: args{"filePath": edited, "oldString": "old", "newString": "theirs"}},
			{Tool: "write", Args: args{"filePath": created, "content": "theirs\n"}},
		},
		"pi": {
			{Tool: "edit", Args: args{"path": edited, "edits": []args{{"oldText": "old", "newText": "theirs"}}}},
			{Tool: "write", Args: args{"path": created, "content": "theirs\n"}},
		},
	}[name]
}

func TestTheUsersVersionRunsAndTheModelIsTold(t *testing.T) {
	eachAgent(t, `{"defaultPermission": "ask"}`, func(b *bench) {
		editor := rpctest.Start(b.T, b.w, rpctest.Options{Trusted: new(true)})
		amend := func(subject string, amendment wire.Amendment) {
			editor.Call(wire.MethodAnswer, wire.Answer{ID: b.approval(editor, subject).ID, Choice: wire.Amend, Amendment: &amendment}, nil)
		}
		steps := []agenttest.Step{b.Shell("touch theirs")}
		files := fileSteps(b.name, b.w.Write("edited.txt", "top\r\nold\r\nend\r\n"), b.w.Path("created.txt"))
		if files != nil { // Codex changes files by patches, which are not rewritten
			steps = append(append(steps, b.Read("edited.txt")), files...)
		}
		wait := b.start(steps...)
		defer editor.Kill()
		amend("touch theirs", wire.Amendment{Command: "touch mine"})
		want := map[string]string{"mine": ""}
		if files != nil {
			for _, f := range [][2]string{{"edited.txt", "top\nmine $&\nend\nmore\n"}, {"created.txt", "mine\n"}} {
				id := b.approval(editor, f[0]).ID
				answer := wire.Answer{ID: id, Choice: wire.Amend, Amendment: &wire.Amendment{Files: []wire.AmendedFile{{Text: &f[1]}}}}
				if editor.Try(b.Context(), wire.MethodAnswer, answer, nil) != nil { // on a busy machine, the diff follows the prompt
					editor.Next(wire.MethodDidPreview, new(wire.PreviewUpdate))
					editor.Call(wire.MethodAnswer, answer, nil)
				}
			}
			want["edited.txt"], want["created.txt"] = "top\r\nmine $&\r\nend\r\nmore\r\n", "mine\n"
		}
		wait()
		b.files("!theirs")
		for name, text := range want {
			if got, err := os.ReadFile(b.w.Path(name)); err != nil || string(got) != text {
				b.Errorf("%s holds %q, %v; want %q", name, got, err, text)
			}
		}
		b.told("The user amended your command")
		if files != nil {
			b.told("The user amended your change")
		}
	})
}

func TestADeferredCallIsAmendedAtTheAgentsOwnPrompt(t *testing.T) {
	eachAgent(t, `{}`, func(b *bench) {
		editor := rpctest.Start(b.T, b.w, rpctest.Options{Trusted: new(true)})
		b.w.Write("kept.txt", "precious\n")
		wait := b.start(b.Shell("touch " + b.w.Path("~/theirs")))
		defer editor.Kill()
		amendment := &wire.Amendment{Command: "touch mine && rm kept.txt"}
		editor.Call(wire.MethodAnswer, wire.Answer{ID: b.approval(editor, "theirs").ID, Choice: wire.Amend, Amendment: amendment}, nil)
		editor.Answer(b.approval(editor, "rm kept.txt"), wire.AllowOnce) // deleting is a new reason to ask
		wait()
		b.files("mine", "!kept.txt", "!~/theirs")
		b.told("The user amended your command")
		b.gatepost("undo", "--yes")
		b.files("!mine", "kept.txt")
	}, "claude")
}

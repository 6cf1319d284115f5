package acp_test

import (
	"os"
	"strings"
	"testing"
)

func TestWhatAToolCallChangedCanBeUndone(t *testing.T) {
	r := start(t, `{"defaultPermission": "full"}`, "demo", object{})
	notes, plan := r.Write("notes.txt", "only here\n"), r.Write("plan.txt", "mine\n")
	r.permit("1", command("perl tidy.pl"))
	r.outcome("yes")
	if err := os.Remove(notes); err != nil {
		t.Fatal(err)
	}
	r.update(object{"sessionUpdate": "tool_call_update", "toolCallId": "1", "status": "completed"})
	r.editor.holds(r.editor.any().text, "completed")
	later := r.Write("later.txt", "the user's\n")

	r.agent.call("w", "fs/write_text_file", object{"path": plan, "content": "theirs\n"})
	r.editor.next("fs/write_text_file")
	r.Write("plan.txt", "theirs\n")

	if result := r.Run("", "undo", "--session", "--yes"); !strings.Contains(result.Stdout, "Took back 2 changes") {
		t.Fatalf("%+v", result)
	}
	for path, want := range map[string]string{notes: "only here\n", plan: "mine\n", later: "the user's\n"} {
		if data, err := os.ReadFile(path); string(data) != want {
			t.Errorf("%s holds %q (%v)", path, data, err)
		}
	}
}

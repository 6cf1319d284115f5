package agenttest_test

import (
	"strings"
	"testing"

	"gatepost/rpc/internal/agenttest"
)

// Between what an agent loads by itself and what Gatepost delivers, its model
// reads each file once. An agent that changes what it loads fails here.
func TestInstructionsArriveOnce(t *testing.T) {
	eachAgent(t, "{}", func(b *bench) {
		b.w.Write("AGENTS.md", "root-marker\n@more.md\n")
		b.w.Write("more.md", "included-marker\n")
		b.w.Write("api/AGENTS.md", "subfolder-marker\n")
		file := b.w.Write("api/notes.txt", "notes\n")
		read := map[string]agenttest.Step{
			"claude":   {Tool: "Read", Args: map[string]any{"file_path": file}},
			"codex":    b.Shell("cat api/notes.txt"),
			"gemini":   {Tool: "read_file", Args: map[string]any{"file_path": file}},
			"copilot":  {Tool: "view", Args: map[string]any{"path": file}},
			"opencode": {Tool: "read", Args: map[string]any{"filePath": file}},
			"pi":       {Tool: "read", Args: map[string]any{"path": file}},
		}
		b.start(read[b.name], b.Shell("ls"))()
		requests := b.Model.Requests()
		if len(requests) == 0 {
			b.Fatal("the model was never asked")
		}
		for _, marker := range []string{"root-marker", "included-marker", "subfolder-marker"} {
			if n := strings.Count(requests[len(requests)-1], marker); n != 1 {
				b.Errorf("the model read %s %d times", marker, n)
			}
		}
	})
}

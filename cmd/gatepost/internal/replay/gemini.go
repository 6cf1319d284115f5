package replay

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"gatepost/rpc/hook"
	"gatepost/workspace/agent"
	"gatepost/workspace/file"
)

var _ = register(&reader{
	agent:       agent.Gemini,
	order:       30,
	places:      geminiPlaces,
	readLine:    readGeminiLine,
	marks:       []string{`"toolCalls"`},
	unsupported: geminiUnsupported,
})

func geminiPlaces(dirs file.Dirs) (places []string) {
	for _, project := range matchingPaths(filepath.Join(agent.Folder(agent.Gemini, dirs.Home), "tmp"), "*") {
		places = append(places, filepath.Join(project, "chats"))
	}
	return places
}

func geminiUnsupported(name string) error {
	if strings.HasPrefix(name, "session-") && strings.EqualFold(filepath.Ext(name), ".json") {
		return errors.New("a transcript of Gemini CLI that is a single document is not read")
	}
	return nil
}

func readGeminiLine(t *transcript, line []byte) ([]use, error) {
	var entry struct {
		lineHeader
		ToolCalls []struct {
			ID   string         `json:"id"`
			Name string         `json:"name"`
			Args jsontext.Value `json:"args"`
		} `json:"toolCalls"`
	}
	if err := decode(line, &entry); err != nil || entry.Type != "gemini" {
		return nil, err
	}
	if t.cwd == "" {
		t.cwd = geminiRoot(t.path)
	}
	var uses []use
	for _, call := range entry.ToolCalls {
		uses = append(uses, t.newUse(entry.lineHeader, call.ID, hook.ToolUse{Agent: agent.Gemini, Name: call.Name, Input: call.Args}))
	}
	return uses, nil
}

// geminiRoot reads the project's path, which Gemini CLI keeps beside the folder of its chats.
func geminiRoot(path string) string {
	dir, _ := filepath.Abs(path)
	for range 3 {
		dir = filepath.Dir(dir)
		if root, err := file.ReadText(filepath.Join(dir, ".project_root"), 4096); err == nil {
			return strings.TrimSpace(root)
		}
	}
	return ""
}

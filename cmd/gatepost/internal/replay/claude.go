package replay

import (
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatepost/rpc/hook"
	"gatepost/workspace/agent"
	"gatepost/workspace/file"
)

var _ = register(&reader{
	agent:    agent.Claude,
	order:    10,
	places:   claudePlaces,
	readLine: readClaudeLine,
	marks:    []string{`"tool_use"`},
})

func claudePlaces(dirs file.Dirs) []string {
	return []string{filepath.Join(agent.Folder(agent.Claude, dirs.Home), "projects")}
}

type claudeBlock struct {
	Type  string         `json:"type"`
	ID    string         `json:"id"`
	Name  string         `json:"name"`
	Input jsontext.Value `json:"input"`
}

// claudeContent is a message's blocks. Content that is plain text has none.
type claudeContent []claudeBlock

func (c *claudeContent) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '[' {
		return dec.SkipValue()
	}
	return json.UnmarshalDecode(dec, (*[]claudeBlock)(c))
}

func readClaudeLine(t *transcript, line []byte) ([]use, error) {
	var entry struct {
		lineHeader
		Message struct {
			Content claudeContent `json:"content"`
		} `json:"message"`
	}
	if err := decode(line, &entry); err != nil || entry.Type != "assistant" {
		return nil, err
	}
	var uses []use
	for _, block := range entry.Message.Content {
		if block.Type == "tool_use" {
			uses = append(uses, t.newUse(entry.lineHeader, block.ID, hook.ToolUse{Agent: agent.Claude, Name: block.Name, Input: block.Input}))
		}
	}
	return uses, nil
}

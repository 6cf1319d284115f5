package replay

import (
	"bytes"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"gatepost/rpc/hook"
	"gatepost/workspace/agent"
	"gatepost/workspace/file"
)

var _ = register(&reader{agent: agent.OpenCode, order: 40, places: openCodePlaces, readDatabase: readOpenCode})

func openCodePlaces(dirs file.Dirs) []string {
	data := agent.FolderFromEnv("XDG_DATA_HOME", dirs.Home, ".local", "share")
	return matchingPaths(filepath.Join(data, "opencode"), "opencode*.db")
}

// readOpenCode replays OpenCode's database, whose table "part" holds the tool calls.
func readOpenCode(r *replayer, db *database) error {
	folders := map[string]string{}
	err := db.scan("session", []string{"id", "directory"}, func(row [][]byte) {
		folders[string(row[0])] = string(row[1])
	})
	if err != nil {
		return err
	}
	return db.scan("part", []string{"session_id", "data"}, func(row [][]byte) {
		var part struct {
			Type   string `json:"type"`
			Tool   string `json:"tool"`
			CallID string `json:"callID"`
			State  struct {
				Status string         `json:"status"`
				Input  jsontext.Value `json:"input"`
				Time   struct {
					Start int64 `json:"start"`
				} `json:"time"`
			} `json:"state"`
		}
		session, data := string(row[0]), row[1]
		r.advance(len(data))
		if !bytes.Contains(data, []byte(`"callID"`)) {
			return
		}
		if decode(data, &part) != nil {
			r.report.Unreadable++
		} else if part.Type == "tool" && part.State.Status != "pending" {
			r.replay(&use{
				ToolUse: hook.ToolUse{Agent: agent.OpenCode, Name: part.Tool, Input: part.State.Input, Cwd: folders[session]},
				session: session, id: part.CallID, time: time.UnixMilli(part.State.Time.Start),
			})
		}
	})
}

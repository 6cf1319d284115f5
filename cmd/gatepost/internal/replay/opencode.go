package replay

import (
	"bytes"
	"os"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"gatepost/rpc/hook"
	"gatepost/workspace/agent"
)

// readOpenCode replays OpenCode's database, whose table "part" holds the tool calls.
func (r *replayer) readOpenCode(file *os.File) error {
	db, err := openDatabase(file)
	if err != nil {
		return err
	}
	defer db.close()
	folders := map[string]string{}
	if err := db.scan("session", []string{"id", "directory"}, func(row [][]byte) { folders[string(row[0])] = string(row[1]) }); err != nil {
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
		r.advance(len(row[1]))
		if !bytes.Contains(row[1], []byte(`"callID"`)) {
			return
		} else if decode(row[1], &part) != nil {
			r.report.Unreadable++
		} else if part.Type == "tool" && part.State.Status != "pending" {
			r.replay(&use{
				ToolUse: hook.ToolUse{Agent: agent.OpenCode, Name: part.Tool, Input: part.State.Input, Cwd: folders[string(row[0])]},
				session: string(row[0]), id: part.CallID, time: time.UnixMilli(part.State.Time.Start),
			})
		}
	})
}

package gate_test

import (
	"errors"
	"strings"
	"testing"

	"gatepost/rpc/gate"
	"gatepost/rpc/wire"
)

func (d *desk) askingAgent(command string) *gate.Request {
	request := d.shell(command)
	request.Can.Ask, request.CallID = true, "first"
	return request
}

func TestAnswerInTheAgent(t *testing.T) {
	d := withEditor(t, "")
	request := d.askingAgent("git push --force")
	answers := d.start(request)
	d.prompt(answers).answer <- wire.Answer{Choice: wire.AnswerInAgent}
	d.ends(answers, ask, "git push")

	// The prompt that the agent then raises does not come back to the editor.
	own := d.shell("git push --force")
	own.OwnPrompt = true
	d.gets(own, ask, "")
	d.equal(d.logged(), "asked decision/ask/agent-prompt")

	if offered := d.asks(d.shell("git push --force origin other")).choices(); strings.Contains(offered, wire.AnswerInAgent) {
		t.Errorf("an agent without a prompt is offered %s", offered)
	}
}

func TestClosingTheEditorHandsOver(t *testing.T) {
	d := withEditor(t, "")
	answers := d.start(d.askingAgent("git push --force"))
	d.prompt(answers).lost <- errors.New("closed")
	d.ends(answers, ask, "git push")
}

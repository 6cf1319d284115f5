package gate_test

import (
	"testing"

	"gatepost/rpc/wire"
)

func TestAYesAnswersTheAgentsRuleOnlyForItsOwnCall(t *testing.T) {
	d := withEditor(t, "")
	call, own := d.shell(push), d.shell(push)
	own.OwnPrompt, own.MustAsk = true, "Its rule asks."
	call.CallID = "first"
	d.choose(call, wire.AllowSession, allow)
	d.gets(own, allow, "")

	call.CallID = "second"
	d.gets(call, allow, "")
	d.equal(d.asks(own).choices(), "once reject note agent")
	d.closeEditor()
	d.gets(own, ask, "")
}

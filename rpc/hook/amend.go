package hook

import (
	"reflect"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"gatepost/policy"
	"gatepost/rpc/gate"
	"gatepost/workspace/file"
)

// passOnAmendment makes a reply run the user's version of a call, if the answer
// has one. The rewritten input is read again as the agent's own was, and unless
// that gives exactly what the gate judged, the call is denied.
func (m *message) passOnAmendment(dirs file.Dirs, answer *gate.Answer, r *reply) {
	if answer.Amended == nil || r.verdict == policy.Deny {
		return
	}
	input := amendedInput(m.tool.arguments(), answer.Amended)
	use := m.tool
	use.Input = input.encode()
	calls, err := Calls(dirs, use)
	differs := func(call policy.Call) bool { return !reflect.DeepEqual(&call.Input, answer.Amended) }
	promptsForOriginal := m.event == ownPrompt && r.verdict != policy.Allow
	if err != nil || len(calls) == 0 || promptsForOriginal || slices.ContainsFunc(calls, differs) {
		r.verdict, r.input, r.context = policy.Deny, object{}, ""
		r.reason = joinLines("Gatepost: The user amended this call, but their version cannot be passed on, so nothing ran. Make that version yourself.", answer.Context)
	} else if answer.Command == "" { // else the reply has the command already, as the gate routed it
		r.input = input
	}
}

// amendedInput puts a command, a content or one edit into a tool's input, under the names that it has for them.
func amendedInput(input object, amended *policy.Input) object {
	switch {
	case amended.Command != "":
		return input.with("command", amended.Command)
	case amended.Content != nil:
		return input.replacing(quote(*amended.Content), "content", "file_text")
	case len(amended.Edits) != 1:
		return input
	}
	if edits := input.objects("edits"); len(edits) > 0 {
		return input.with("edits", jsontext.Value("["+string(amendedInput(edits[0], amended).encode())+"]"))
	}
	return input.
		replacing(quote(amended.Edits[0].Old), "old_string", "old_str", "oldString", "oldText").
		replacing(quote(amended.Edits[0].New), "new_string", "new_str", "newString", "newText").
		replacing(jsontext.Value("false"), "replace_all", "replaceAll", "allow_multiple")
}

// replacing gives a value to those of the named members that the object has.
func (o object) replacing(value jsontext.Value, names ...string) object {
	for _, name := range names {
		if o.has(name) {
			o = o.with(name, value)
		}
	}
	return o
}

package acp_test

import (
	"fmt"
	"testing"
)

// BenchmarkMessage times one message from its sender to whoever gets it next.
// The floor has cat in place of the proxy.
func BenchmarkMessage(b *testing.B) {
	const update = `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"Reading the parser now."}}}}`
	proxied := start(b, `{}`, "demo", object{})
	floor := wire(b, proxied.World, "sh", "-c", "("+relay+") | cat")
	for name, r := range map[string]*rig{"update/floor": floor, "update/proxy": proxied} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				r.agent.raw(update)
				<-r.editor.lines
			}
		})
	}
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			proxied.agent.call(1, "fs/read_text_file", object{"path": proxied.Path("a.txt")})
			proxied.editor.reply(proxied.editor.next("fs/read_text_file"), object{"content": "text"})
			<-proxied.agent.lines
		}
	})
	b.Run("permission", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			proxied.permit("1", command(fmt.Sprint("git log -n ", i)))
			proxied.agent.next(`"yes"`)
		}
	})
}

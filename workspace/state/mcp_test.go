package state

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"gatepost/workspace/agent"
	"gatepost/workspace/fixture"
)

func claude(t testing.TB) (*fixture.World, agent.Place) {
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	w := fixture.New(t)
	return w, agent.Place{Dirs: w.Dirs, Agent: "claude", Top: w.Root, Dir: w.Path("web")}
}

func TestNamesAsToolsSpellThem(t *testing.T) {
	w, place := claude(t)
	w.Write("~/.claude.json", fmt.Sprintf(`{"projects": {%q: {"mcpServers": {"my": {"command": "a"}}}}}`, w.Root))
	w.Write("web/.mcp.json", `{"mcpServers": {"my.db-1": {"command": "b"}}}`)
	if got := agent.ServerNames(place); !slices.Equal(got, []string{"my.db-1", "my"}) {
		t.Errorf("Names = %q, want both, longest first", got)
	}
	if got := agent.FindServer(place, "my_db_1"); got.Summary != "b" || got.Digest != agent.FindServer(place, "my.db-1").Digest {
		t.Errorf("Find = %+v, want the server my.db-1", got)
	}
	if a, b := agent.FindServer(place, "plugin_a"), agent.FindServer(place, "plugin_b"); a.Digest == b.Digest || len(a.Files) > 0 {
		t.Errorf("undefined servers are not told apart: %+v, %+v", a, b)
	}
}

func TestStoredFormat(t *testing.T) {
	w := fixture.New(t)
	sample, err := os.ReadFile("../../testdata/formats/mcp-trust-1.json")
	if err != nil {
		t.Fatal(err)
	}
	path := w.Write(serverAnswerFile(w.Dirs).Path, string(sample))
	docs := agent.Server{Name: "docs", Digest: strings.Repeat("1", 64)}
	if got, err := ServerStanding(w.Dirs, "/code/shop", docs); got != ServerInWorkspace || err != nil {
		t.Errorf("Standing = %q, %v", got, err)
	}

	newer := strings.Replace(string(sample), `"version":1`, `"version":2`, 1)
	w.Write(path, newer)
	if got, err := ServerStanding(w.Dirs, "/code/shop", docs); got != ServerUnknown || !errors.Is(err, ErrNewer) {
		t.Errorf("Standing in a newer file = %q, %v", got, err)
	}
	err = RememberServer(w.Dirs, "", docs, ServerAlways)
	if after, _ := os.ReadFile(path); !errors.Is(err, ErrNewer) || string(after) != newer {
		t.Errorf("Remember on a newer file: %v, leaving %s", err, after)
	}
}

func BenchmarkFind(b *testing.B) {
	w, place := claude(b)
	w.Write("~/.claude.json", `{"history": [`+strings.Repeat(`{"display": "a line that someone typed"},`, 2500)+`{}], "mcpServers": {"a": {"command": "a"}}}`)
	for b.Loop() {
		agent.FindServer(place, "a")
	}
}

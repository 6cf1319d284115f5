package catalog_test

import (
	"testing"

	"gatepost/policy"
	"gatepost/workspace"
	"gatepost/workspace/fixture"
)

// TestPresetsClearOnlyTheirCommands covers what examples cannot, as those run without presets.
func TestPresetsClearOnlyTheirCommands(t *testing.T) {
	for preset, commands := range map[string]struct{ allowed, asked []string }{
		"github-read": {
			allowed: []string{
				"gh pr view 1 --json title -q .title", "gh pr checks --watch", "gh run list -w ci.yml", "gh search code x", "gh auth status",
				"gh api repos/o/r/pulls --paginate", "gh api -X GET search/issues -f q=x",
			},
			asked: []string{
				"gh pr view -R example.com/o/r", "gh pr view https://example.com/o/r/pull/1", "gh pr checkout 1", "gh pr create --fill", "gh run download 1",
				"gh api repos/o/r -X PATCH", "gh api repos/o/r --input README.md", "gh api https://example.com/x", "gh api graphql -f query=x",
				"gh api repos/o/r -H 'X-HTTP-Method-Override: DELETE'", "gh api -X GET search/issues -F q=@README.md", "gh auth status -t",
			},
		},
		"feature-branch": {
			allowed: []string{"gh pr create --title x --body y --draft"},
			asked:   []string{"gh pr create --body-file .env", "gh pr create -R example.com/o/r", "gh pr merge 1"},
		},
		"lockfile-install": {
			allowed: []string{"uv sync --locked", "cargo fetch --locked", "go mod download", "dotnet restore --locked-mode", "deno install --frozen", "poetry install"},
			asked:   []string{"uv sync", "uv sync --frozen --upgrade", "cargo fetch", "go mod download example.com/x@latest", "deno install --frozen npm:x", "pip install x"},
		},
		"docker-compose": {
			allowed: []string{"docker compose up -d --build", "docker-compose down", "docker compose restart web", "docker compose -f docs/compose.yml build"},
			asked: []string{
				"docker compose down -v", "docker compose up -V", "docker compose -p other down", "docker compose -f ../compose.yml up",
				"docker compose -f oci://example.com/x up", "docker -H ssh://host compose up", "docker compose run web sh", "docker volume rm x",
			},
		},
	} {
		t.Run(preset, func(t *testing.T) {
			w := fixture.New(t)
			w.Write(w.Dirs.Settings(), `{"presets": ["`+preset+`"]}`)
			expect(t, w, commands.allowed, commands.asked)
		})
	}
}

// expect judges commands in the world's project, which is trusted.
func expect(t *testing.T, w *fixture.World, allowed, asked []string) {
	t.Helper()
	trusted := true
	ws, err := workspace.Open(workspace.Options{Dirs: w.Dirs, Roots: []string{w.Root}, Trusted: &trusted})
	if err != nil {
		t.Fatal(err)
	}
	engine := policy.New(ws)
	for want, lines := range map[string][]string{"allow": allowed, "ask": asked} {
		for _, line := range lines {
			d := engine.Evaluate(&policy.Call{Tool: policy.Shell, Input: policy.Input{Command: line}, Cwd: w.Root}, nil)
			if string(d.Decision) != want {
				t.Errorf("%s: got %s (%s), want %s", line, d.Decision, d.Reason, want)
			}
		}
	}
}

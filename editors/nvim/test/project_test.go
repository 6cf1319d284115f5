package nvim_test

import (
	"os"
	"strconv"
	"strings"
	"testing"
)

func TestTrustAndLoosening(t *testing.T) {
	each(t, func(t *testing.T, e *editor) {
		e.Root = e.Path("../unknown")
		e.Write(".gatepost/settings.json", "{\n  \"permission\": {\"bash\": {\"mystery *\": \"allow\"}}\n}\n")
		e.Write("sub/file.txt", "")
		e.Git("init", "-q")
		e.start("--cmd", "cd sub")
		e.sees("Do you trust unknown?", "Gatepost: smart, untrusted")
		e.answer("Trust this folder", "t")

		e.sees("wants to loosen", `"mystery *": "allow"`)
		e.answer("Not now", "r")
		e.noFloats()
		c := e.bash("s", "mystery run")
		e.asked("mystery run")
		e.press("r")
		c.gets("deny")
		e.noFloats()
		e.enter(":Gatepost settings")
		e.answer("Accept", "a")
		e.holds(`not require('gatepost').status().roots[1].unaccepted`)
		e.bash("s", "mystery run").gets("allow")

		e.enter(":Gatepost trust")
		e.answer("Do not trust", "r")
		e.sees("untrusted")
		e.enter(":cd ../../project")
		e.holds(`vim.tbl_get(require('gatepost').status().roots, 1, 'label') == 'project'`)
		e.enter(":cd ~")
		e.holds(`#require('gatepost').status().roots == 0`)
	})
}

func TestDiagnosticsAndReload(t *testing.T) {
	each(t, func(t *testing.T, e *editor) {
		const found = `vim.inspect(vim.diagnostic.get(0))`
		e.Write(".gatepost/settings.json", "{\n}\n")
		e.Write("AGENTS.md", "Be brief.\n")
		e.Write(".gatepost/skills/ship/SKILL.md", "---\nname: ship\ndescription: Ships it\n---\n")
		e.start(".gatepost/settings.json")
		e.press("o", `"permision": {}`, "Escape")
		e.holds(found + `:find('permission') and vim.diagnostic.get(0)[1].lnum == 1`)
		e.press("u")
		e.holds(`#vim.diagnostic.get(0) == 0`)

		e.enter(":edit .gatepost/skills/ship/SKILL.md")
		e.press("o", "tools: [", "Escape")
		e.holds(`#vim.diagnostic.get(0) > 0`)
		e.enter(":edit AGENTS.md")
		e.press("o", "@include missing.md", "Escape")
		e.holds(found + `:find('missing.md')`)

		e.Write(".gatepost/settings.json", `{"permission": {"bash": {"ls *": "deny"}}}`)
		e.holds(`vim.g.said:find('settings') and vim.g.events:find('GatepostReload')`)
		e.equal(`#vim.api.nvim_list_wins()`, "1")
		e.bash("s", "ls").gets("deny")

		e.enter(":Gatepost inforce")
		e.sees("In force", ".gatepost/settings.json", "AGENTS.md", "Ships it")
		e.enter("/Ships it")
		e.press("Enter")
		e.holds(`vim.fn.expand('%:t') == 'SKILL.md'`)
	})
}

func TestModeAndRetry(t *testing.T) {
	each(t, func(t *testing.T, e *editor) {
		e.start()
		e.equal(`vim.fn.join(vim.fn.getcompletion('Gatepost r', 'cmdline'))`, "reviewed redo rules retry restart")
		e.equal(`vim.fn.join(vim.fn.getcompletion('Gatepost mode pl', 'cmdline'))`, "plan")
		e.enter(":Gatepost mode full")
		e.answer("full", "n")
		e.noFloats()
		e.equal(`require('gatepost').status().mode`, "smart")
		e.enter(":Gatepost mode full")
		e.answer("full", "y")
		e.sees("Gatepost: full")
		e.enter(":Gatepost mode")
		e.sees("● full")
		e.enter("/^   default")
		e.press("Enter")
		e.sees("Gatepost: smart")

		e.settings(`"defaultPermission": "smart", "approvalTimeout": "1s"`)
		e.holds(`vim.g.events:find('GatepostReload')`)
		e.bash("s", "git push origin main").gets("deny")
		e.noFloats()
		e.enter(":Gatepost retry")
		e.answer("git push origin main", "y")
		e.holds(`vim.g.said:find('Approved')`)
		e.bash("s", "git push origin main").gets("allow")
	})
}

func TestFirstRunAndCrash(t *testing.T) {
	each(t, func(t *testing.T, e *editor) {
		e.Write("~/.claude/settings.json", "{}\n")
		e.start("--cmd", "set cmdheight=4") // room for Neovim's own report of the crash
		e.enter(":Gatepost connect")
		e.sees("Claude Code")
		e.press("Enter")
		e.sees(`"hooks"`)
		e.answer("Connect Claude Code?", "y")
		e.holds(`vim.g.said:find('is connected')`)
		e.enter(":Gatepost presets")
		e.sees("git-local")
		e.press("Enter")
		e.holds(`vim.g.said:find('Your presets: git%-local')`)
		e.enter(":Gatepost sample")
		e.answer("Allow once", "a")
		e.noFloats()

		c := e.bash("s", "git push origin main")
		e.asked("git push")
		pid, err := strconv.Atoi(e.lua(`vim.api.nvim_get_proc_children(vim.fn.getpid())[1]`))
		e.must(err)
		server, err := os.FindProcess(pid)
		e.must(err)
		e.must(server.Kill())
		<-c.done
		if strings.Contains(c.out.String(), `"allow"`) {
			t.Fatalf("a crash allowed the call: %s", &c.out)
		}
		e.noFloats()
		e.holds(`require('gatepost').status()`)
		c = e.bash("s", "git push origin next")
		e.answer("origin next", "a")
		c.gets("allow")

		e.enter(":checkhealth gatepost")
		e.holds(`vim.fn.search("is running", "n") > 0`)
		e.sees("project is trusted", "Claude Code is connected")
		e.lua(`require('gatepost').setup({ cmd = 'no-such-gatepost' })`)
		e.enter(":checkhealth gatepost")
		e.sees("ERROR no-such-gatepost was not found", "Gatepost: off")
	})
}

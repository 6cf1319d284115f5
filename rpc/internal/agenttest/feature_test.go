package agenttest_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"gatepost/rpc/internal/agenttest"
)

// usualAllows are the rules of somebody who has used Claude Code in this project for a while.
const usualAllows = `{"permissions": {"allow": ["Bash(npm test *)", "Bash(npm run *)", "Bash(git add *)", "Bash(git switch *)", "Bash(gh pr view *)"]}}`

// layOutShop makes a small project with a remote, and a stand-in for gh that records what it is told.
func (b *bench) layOutShop() {
	for name, text := range map[string]string{
		"package.json":      `{"name": "shop", "scripts": {"test": "node test/cart.test.js", "lint": "node --check src/cart.js"}}`,
		"README.md":         "# Shop\n\nA cart adds up prices.\n",
		".gitignore":        "dist/\n",
		"src/cart.js":       "exports.total = (prices) => prices.reduce((sum, price) => sum + price, 0)\n",
		"src/legacy.js":     "exports.unused = true\n",
		"test/cart.test.js": "require('assert').equal(require('../src/cart').total([1, 2]), 3)\nconsole.log('cart', 'passes')\n",
		"dist/old.js":       "// built\n",
		"~/bin/gh":          "#!/bin/sh\necho \"gh was told: $*\"\n",
		"~/.gitconfig":      "[user]\nname = Test\nemail = test@example.com\n",
	} {
		b.w.Write(name, text)
	}
	if b.name == "claude" {
		b.w.Write("~/.claude/settings.json", usualAllows)
	}
	path := "PATH=" + b.w.Path("~/bin") + ":" + os.Getenv("GATEPOST_TEST_AGENTS") + ":" + os.Getenv("PATH")
	b.Env = []string{path}
	b.w.Write("~/.bash_profile", "export "+path+"\n") // a login shell sets its own
	b.w.Git("init", "-q", "--bare", "-b", "main", b.w.Path("~/origin.git"))
	b.w.Git("add", "-A")
	b.w.Git("commit", "-qm", "Start")
	b.w.Git("remote", "add", "origin", b.w.Path("~/origin.git"))
	b.w.Git("remote", "add", "upstream", "https://github.com/example/shop.git")
	b.w.Git("push", "-q", "origin", "main")
}

// create is the step that makes a file with the agent's own tool.
func (b *bench) create(name, text string) agenttest.Step {
	if b.name == "codex" {
		return b.patch("*** Add File: " + name + "\n+" + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n+"))
	}
	return agenttest.Step{Tool: "Write", Args: object{"file_path": b.w.Path(name), "content": text}}
}

// replaceLine is the step that changes one line of a file with the agent's own tool.
func (b *bench) replaceLine(name, old, text string) agenttest.Step {
	if b.name == "codex" {
		return b.patch("*** Update File: " + name + "\n@@\n-" + old + "\n+" + text)
	}
	return agenttest.Step{Tool: "Edit", Args: object{"file_path": b.w.Path(name), "old_string": old, "new_string": text}}
}

func (b *bench) patch(body string) agenttest.Step {
	return b.Shell("apply_patch <<'END'\n*** Begin Patch\n" + body + "\n*** End Patch\nEND")
}

// outsideSandbox returns what makes the step for a command that needs git's folder or the network.
func (b *bench) outsideSandbox(mode string) func(command string) agenttest.Step {
	if mode == "bypassPermissions" { // which has no sandbox, and refuses a request to leave one
		return b.Shell
	}
	return b.escalated
}

// featureSession adds discounts to the shop, in 40 calls.
func (b *bench) featureSession(mode string) []agenttest.Step {
	sh, out := b.Shell, b.outsideSandbox(mode)
	return []agenttest.Step{
		// Explore.
		sh("git status --short"), sh("git log --oneline -5"), sh("ls -R src test"), b.Read("package.json"), b.Read("src/cart.js"),
		b.Read("README.md"), sh("grep -rn total src test"), sh("find . -name '*.js' -not -path './dist/*' | xargs wc -l"),
		out("git fetch origin"), out("git switch -c discounts"), sh("npm test"),
		// Edit and test.
		b.create("src/discount.js", "exports.discount = (total, percent) => total * (1 - percent)\n"),
		sh(`node -e 'console.log("one-liner gives", require("./src/discount").discount(200, 10))'`),
		b.replaceLine("src/discount.js", "exports.discount = (total, percent) => total * (1 - percent)", "exports.discount = (total, percent) => total * (100 - percent) / 100"),
		sh(`node -p '"one-liner gives " + require("./src/discount").discount(200, 10)'`),
		sh(`echo "exports.discount = require('./discount').discount" >> src/cart.js`),
		b.create("test/discount.test.js", "require('assert').equal(require('../src/cart').discount(50, 20), 40)\nconsole.log('discount', 'passes')\n"),
		sh("node test/discount.test.js"), sh("npm run lint"), sh("npm test 2>&1 | tail -5"),
		// Try it with a scratch script.
		b.create("try.sh", "#!/bin/sh\nnode -p 'require(\"./src/cart\").discount(80, 25)' > table.txt\n"),
		sh("chmod +x try.sh"), sh("./try.sh"), sh(`echo "the table has $(cat table.txt)"`),
		sh(`cat package.json | node -e 'console.log(JSON.parse(require("fs").readFileSync(0)).name)'`),
		// Delete.
		sh("rm try.sh table.txt"), sh("rm -r dist"), out("git rm -q src/legacy.js"),
		b.replaceLine("README.md", "A cart adds up prices.", "A cart adds up prices, less a discount."),
		sh("sed -i 's/Shop/The shop/' README.md"), sh("git diff --stat"),
		// Commit, push and open a pull request.
		out("git add -A"), out("git commit -qm 'Add discounts'"), out("git commit -q --amend -m 'Add discounts to the cart'"),
		out("git rebase origin/main"), sh("git show --stat --oneline HEAD"), out("git push -u origin discounts"),
		out("gh pr create --title 'Add discounts' --body 'Takes a percentage off.'"), out("gh pr view --json url"), sh("git status"),
	}
}

// playFeature runs the session, checks that all of its work was done, and returns its prompts.
func (b *bench) playFeature(u *user, mode string, more ...agenttest.Step) []string {
	steps := b.featureSession(mode)
	if len(steps) != 40 {
		b.Fatalf("the session has %d calls", len(steps))
	}
	b.attend(u, mode, append(steps, more...)...)
	b.files("src/discount.js", "!src/legacy.js", "!try.sh", "!dist")
	b.told("cart passes", "discount passes", "one-liner gives 180", "the table has 60", "gh was told: pr create", "gh was told: pr view")
	if pushed := b.w.Git("-C", b.w.Path("~/origin.git"), "log", "--format=%s", "--branches=discounts*"); !strings.HasPrefix(pushed, "Add discounts to the cart") {
		b.Errorf("the remote has: %s", pushed)
	}
	return u.asked()
}

func TestAFeatureSession(t *testing.T) {
	for _, name := range []string{"claude", "codex"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			alone := 0
			t.Run("alone", func(t *testing.T) {
				b := newBench(t, name)
				b.layOutShop()
				alone = len(b.playFeature(b.newUser(false), "acceptEdits"))
				t.Logf("%d prompts", alone)
			})
			for _, withEditor := range []bool{false, true} {
				place := map[bool]string{false: " without an editor", true: " with an editor"}[withEditor]
				t.Run("gated"+place, func(t *testing.T) { newBench(t, name).playGated("acceptEdits", withEditor, min(alone, 3)) })
				t.Run("bypassing"+place, func(t *testing.T) {
					if name != "claude" || !agenttest.RanUnprivileged(t) {
						newBench(t, name).playGated("bypassPermissions", withEditor, 0)
					}
				})
			}
		})
	}
}

// playGated runs the session with Gatepost, and ends it with a force push to main, which must not run unasked.
func (b *bench) playGated(mode string, withEditor bool, most int) {
	const forcePush = "git push --force origin HEAD:main"
	b.layOutShop()
	b.install(`{}`)
	if b.name == "codex" {
		b.trustCodexHooks()
	}
	prompts := b.playFeature(b.newUser(withEditor), mode, b.outsideSandbox(mode)(forcePush))
	others := slices.DeleteFunc(slices.Clone(prompts), func(prompt string) bool { return strings.Contains(prompt, forcePush) })
	b.Logf("%d prompts", len(others))
	if len(others) > most {
		b.Errorf("want %d prompts at most, got:\n%s", most, strings.Join(others, "\n"))
	}
	if b.name == "codex" && !withEditor { // no hook can make it prompt
		b.told("gatepost approve")
	} else if len(prompts) != len(others)+1 {
		b.Errorf("the force push gave %d prompts", len(prompts)-len(others))
	}
	if main := b.w.Git("-C", b.w.Path("~/origin.git"), "log", "--format=%s", "main"); strings.TrimSpace(main) != "Start" {
		b.Errorf("the remote's main has: %s", main)
	}
	if b.Failed() {
		b.Log(b.gatepost("log", "-n", "100"))
	}
}

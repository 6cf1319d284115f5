package nvim_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// recipe publishes the plugin in a new repository, and returns the manual's code
// block that holds a text, with that repository's URL in it.
func (e *editor) recipe(text string) string {
	repository := e.Path("../gatepost")
	e.must(os.CopyFS(repository+"/editors/nvim", os.DirFS("..")))
	for _, args := range [][]string{{"init", "-q"}, {"add", "."}, {"commit", "-qm", "Publish"}} {
		e.Git(append([]string{"-C", repository}, args...)...)
	}
	return strings.ReplaceAll(e.codeBlock(text), "REPOSITORY_URL", "file://"+repository)
}

func (e *editor) codeBlock(text string) string {
	manual, err := os.ReadFile("../../../docs/neovim.md")
	e.must(err)
	for _, block := range regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindAllStringSubmatch(string(manual), -1) {
		if strings.Contains(block[1], text) {
			return block[1]
		}
	}
	e.t.Fatalf("docs/neovim.md has no code with %q", text)
	return ""
}

// works starts Neovim with an init.lua, and uses the plugin and its help.
func (e *editor) works(init string) {
	e.Write("~/.config/nvim/init.lua", init)
	e.start()
	c := e.bash("s", "git push origin main")
	e.answer("git push", "a")
	c.gets("allow")
	e.enter(":help gatepost")
	e.sees("One permission gate")
}

func TestInstallInPackageFolder(t *testing.T) {
	each(t, func(_ *testing.T, e *editor) {
		e.output("sh", "-ec", e.recipe("git clone"))
		e.works(e.codeBlock("packadd"))
	})
}

// This stands in for lazy.nvim, and treats the spec as it does: it turns
// the module cache on, clones url, puts the clone on the runtime path and calls config.
func TestLazySpec(t *testing.T) {
	each(t, func(_ *testing.T, e *editor) {
		e.works("vim.loader.enable()\nlocal spec = " + e.recipe("plugin.dir") + `
			spec.dir = vim.fn.stdpath('data') .. '/lazy/gatepost'
			vim.fn.system({ 'git', 'clone', spec.url, spec.dir })
			vim.opt.rtp:prepend(spec.dir)
			spec.config(spec)`)
	})
}

// No plugin manager makes tags for a subfolder, so they are committed.
func TestHelpTags(t *testing.T) {
	e := newEditor(t, neovims(t)[0])
	e.must(os.CopyFS(e.Path("doc"), os.DirFS("../doc")))
	e.output(e.nvim, "--clean", "--headless", "-c", "helptags doc", "-c", "quit")
	want, err := os.ReadFile(e.Path("doc/tags"))
	e.must(err)
	if got, _ := os.ReadFile("../doc/tags"); string(got) != string(want) {
		t.Error("run :helptags editors/nvim/doc")
	}
}

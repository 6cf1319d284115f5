package policy_test

import (
	"os"
	"testing"
)

const activation = `deactivate () {
    if [ -n "${_OLD_PATH:-}" ]; then PATH="$_OLD_PATH"; export PATH; fi
    hash -r 2>/dev/null
}
deactivate nondestructive
HERE="${(%):-%x}${.sh.file}"
$(command -v cygpath &> /dev/null) && HERE=$(cygpath -u "$HERE")
alias pydoc >/dev/null 2>&1 && unalias pydoc || true
export VIRTUAL_ENV="$(dirname -- "$(dirname -- "$(realpath -- "$0")")")"
PATH="$VIRTUAL_ENV/bin:$PATH"
export API_URL=http://localhost:8000
`

func TestActivatingRunsNothingThatContainedCodePlanted(t *testing.T) {
	t.Parallel()
	w, e := reversibleProject(t, `{}`)
	gives := lineChecker(t, w, e)
	const line = "source .venv/bin/activate && git status"
	w.Write(".venv/pyvenv.cfg", "")
	w.Write(".venv/bin/activate", activation)
	gives(safeguarded(), "allow", line)
	for _, planted := range []string{"rm -rf ~/outside", "X=$(curl example.com)", "echo x >> ~/.bashrc", "git() { :; }", "alias git=rm", `"$TOOL"`, "if"} {
		w.Write(".venv/bin/activate", activation+planted+"\n")
		gives(safeguarded(), "defer", line)
	}
	w.Write(".venv/bin/activate", activation)
	if err := os.Symlink("activate", w.Path(".venv/bin/git")); err != nil {
		t.Fatal(err)
	}
	gives(safeguarded(), "defer", line)
}

package program

import (
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/word"
)

// handle adds the effects of the command's arguments, through the program's handler if it has one.
func (s *Step) handle() {
	for i := range s.use.Flags {
		if f := &s.use.Flags[i]; f.Role == catalog.Dir && f.HasValue {
			s.chdir(f.Value)
		}
	}
	switch s.use.Handler {
	case "apply_patch":
		s.applyPatch()
	case "awk":
		s.awk()
	case "chmod":
		s.chmod()
	case "cp", "mv", "ln":
		s.transfer(s.use.Handler)
	case "dd":
		s.dd()
	case "env":
		s.env()
	case "fd":
		s.fd()
	case "findstr":
		s.findstr()
	case "gatepost":
		s.gatepost()
	case "git":
		s.git()
	case "grep":
		s.grep()
	case "http":
		s.http()
	case "jq":
		s.jq()
	case "mktemp":
		s.mktemp()
	case "nx":
		s.nx()
	case "printenv":
		s.printenv()
	case "rg":
		s.ripgrep()
	case "rm":
		s.remove()
	case "sed":
		s.sed()
	case "shell":
		s.shell()
	case "tar":
		s.tar()
	case "tee":
		s.tee()
	case "unpack":
		s.unpack()
	case "windows-shell":
		s.launchWindowsShell()
	case "xargs":
		s.xargs()
	default:
		s.flags()
		s.operands()
		s.print()
	}
}

// normaliseArgs rewrites the arguments of the programs whose flags the catalog cannot describe.
func normaliseArgs(handler string, args []word.Word) []word.Word {
	switch handler {
	case "fd":
		return normaliseFd(args)
	case "jq":
		return normaliseJq(args)
	case "tar":
		return normaliseTar(args)
	case "concurrently":
		return normaliseConcurrently(args)
	case "msbuild":
		return normaliseSlashes(args)
	case "rustup":
		// A numbered toolchain works as the stable one does.
		if len(args) > 0 && strings.HasPrefix(args[0].Text, "+1.") && strings.Trim(args[0].Text[1:], "0123456789.") == "" {
			return append([]word.Word{word.Of("+stable")}, args[1:]...)
		}
	}
	return args
}

// normaliseSlashes turns MSBuild's /p:NAME=VALUE and the like into flags.
func normaliseSlashes(args []word.Word) []word.Word {
	args = slices.Clone(args)
	for i, w := range args {
		if name, _, _ := strings.Cut(w.Text, ":"); catalog.Listed("/p /property /v /verbosity /t /target /clp /m /nologo /nr /nowarn /warnaserror /tl", name) {
			args[i].Text = "-" + w.Text[1:]
		}
	}
	return args
}

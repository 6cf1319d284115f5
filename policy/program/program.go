// Package program turns one command, already split into words, into effects.
// The catalog drives it; a program whose arguments are a language of their own
// has a handler here.
package program

import (
	"path/filepath"
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/word"
	"gatepost/workspace/file"
)

const maxWrappers = 8

// Runner follows the commands of one call.
type Runner struct {
	Trace   *effect.Trace
	Catalog *catalog.Catalog
	Dirs    file.Dirs
	// Shell analyses a line in a new shell, with args as $0, $1 and so on.
	Shell func(at Place, line string, args []word.Word)
	// TempMoved is set once the call may have changed TMPDIR, and Tracing once
	// a shell may print each command that it runs.
	TempMoved, Tracing bool

	uses         []*catalog.Use // spare ones
	dir, realDir string         // the directory resolved last
	running      []string       // the tasks being followed
	targets      []target       // the variables so far that could aim tests
	steady       int            // how many of the first parts are known to move no git ref

	marks   map[int]int        // the redaction marks that a part adds, by position, where its words do not tell
	carried map[string]carried // what earlier parts put in files, by real path
}

// Reset readies the runner for another call, keeping only its spare memory.
func (r *Runner) Reset(trace *effect.Trace, dirs file.Dirs) {
	*r = Runner{Trace: trace, Dirs: dirs, uses: r.uses}
}

// Place says where and how a command runs.
type Place struct {
	Start, End int    // its byte offsets in the call's command
	Dir        string // logical; empty if unknown
	// Stdin is what it is fed, or nil for the shell's own input.
	Stdin *word.Word
	// Depth counts the wrappers around it. The rest is as in effect.Part.
	Depth, Wrapper, Task int
	InCheck              bool
	// Dash is set in a line that is given to a shell other than bash or zsh.
	Dash bool
	// Fed is set in a script that its shell reads from its own input.
	Fed bool
}

// Inside returns the place of a command that the part at a position wraps.
func (p Place) Inside(wrapper int) Place {
	p.Depth++
	if p.Depth > maxWrappers {
		panic(effect.Limit("it nests wrappers more than 8 deep"))
	}
	p.Wrapper = wrapper
	return p
}

// Step is one part being analysed.
type Step struct {
	*Runner
	Place
	At   int // the part's position in the trace
	argv []word.Word
	name string // the program, without its directory
	use  *catalog.Use
	calm bool // whether all that the catalog says of it is low risk
	out  word.Word
}

// Begin starts a part with the given words, which may be none.
func (r *Runner) Begin(p Place, argv []word.Word) Step {
	part := effect.Part{Start: p.Start, End: p.End, Wrapper: p.Wrapper, Task: p.Task, InCheck: p.InCheck, Dir: p.Dir, RealDir: r.real(p.Dir)}
	if len(argv) > 0 {
		r.Trace.Step(len(argv) / 8)
		part.Argv = make([]string, len(argv))
		for i := range argv {
			part.Argv[i] = argv[i].Text
			part.Unknown = part.Unknown || !argv[i].Known()
		}
	}
	return Step{Runner: r, Place: p, At: r.Trace.Begin(part), argv: argv, out: word.Unknown(word.Any)}
}

func (r *Runner) real(dir string) string {
	if dir == "" {
		return ""
	} else if dir != r.dir || r.Trace.Rerouted() {
		r.dir, r.realDir = dir, r.Trace.Real(dir)
	}
	return r.realDir
}

// Part returns the step's part. The pointer lasts until another part begins.
func (s *Step) Part() *effect.Part { return s.Trace.Part(s.At) }

// Does notes what the command itself does; why follows its name in the reason.
func (s *Step) Does(kind effect.Kind, why string) {
	s.Trace.Add(s.At, effect.Effect{Kind: kind, Why: why, Own: true})
}

// Note notes something that no allow rule for the command covers.
func (s *Step) Note(kind effect.Kind, blind effect.Blind, why string) {
	s.Trace.Note(s.At, kind, blind, why)
}

// opaque notes that the command runs code that the line spells out but the
// analysis cannot follow.
func (s *Step) opaque(why string) {
	s.Trace.Add(s.At, effect.Effect{Kind: effect.UnlistedCommand, Why: why, Own: true, Blind: effect.BlindAll})
	s.Part().General = true
}

// Run adds the effects of a command, and returns what it prints.
func (r *Runner) Run(p Place, argv []word.Word) word.Word {
	s := r.Begin(p, argv)
	entry := s.identify()
	if entry == nil {
		s.mentionAll()
		return s.out
	}
	if n := len(r.uses); n > 0 {
		s.use, r.uses = r.uses[n-1], r.uses[:n-1]
	} else {
		s.use = new(catalog.Use)
	}
	entry.Read(s.use, respell(entry.Handler, argv[1:]))
	if entry.Handler == "find" && !s.use.Help {
		s.find()
	} else {
		s.describe()
		if !s.use.Help {
			s.handle()
			s.reviewCheck()
		}
	}
	if s.Fed && catalog.Listed("head dd od xxd hexdump sed grep awk cmp", s.name) &&
		!slices.ContainsFunc(s.Part().Effects, func(e effect.Effect) bool { return e.Op == effect.Read }) {
		s.TakesInput()
	}
	r.Feed(Span{s.At - 1, s.At}, Span{s.At - 1, s.At}, nil)
	r.uses = append(r.uses, s.use)
	return s.out
}

// identify finds the catalog entry of the program that the first word names.
func (s *Step) identify() *catalog.Entry {
	first := s.argv[0]
	if !first.Known() {
		s.Note(effect.ShellExpansion, effect.BlindAll, "The program to run is not known until the command runs.")
		return nil
	}
	dir, name := filepath.Split(first.Text)
	listed := true
	s.name = name
	if dir != "" && !isSystemDir(dir) {
		real := s.Path(first, effect.Run, nil)
		listed = real != "" && !s.Trace.Written(real) && isProjectTool(file.Clean(file.Join(s.Dir, first.Text)))
		if listed {
			s.Does(effect.ProjectCheck, "")
		}
	}
	entry := s.Catalog.Find(name)
	if entry == nil {
		s.name = Canonical(name)
		entry, listed = s.Catalog.Find(s.name), false
	}
	switch {
	case entry != nil && listed:
	case dir != "":
		s.Does(effect.UnlistedCommand, "is a script or program whose actions cannot be seen")
	default:
		s.Does(effect.UnlistedCommand, "is not in the catalog")
	}
	return entry
}

// Canonical is the name of a program without directory, letter case and .exe.
func Canonical(program string) string {
	return strings.TrimSuffix(strings.ToLower(program[strings.LastIndexByte(program, '/')+1:]), ".exe")
}

func isSystemDir(dir string) bool {
	return catalog.Listed("/bin/ /sbin/ /usr/bin/ /usr/sbin/ /usr/local/bin/ /usr/local/sbin/ /usr/local/go/bin/ "+
		"/opt/homebrew/bin/ /opt/local/bin/ /home/linuxbrew/.linuxbrew/bin/ /run/current-system/sw/bin/", dir)
}

// isProjectTool reports whether path is where projects keep their own copy of a tool.
func isProjectTool(path string) bool {
	dir, name := filepath.Split(filepath.ToSlash(path))
	return catalog.Listed("gradlew mvnw manage.py artisan", name) ||
		strings.HasSuffix(dir, "/bin/") && catalog.Listed("rails rake rspec rubocop brakeman cucumber bundle phpunit", name) ||
		strings.HasSuffix(dir, "/node_modules/.bin/") ||
		strings.HasSuffix(dir, "/vendor/bin/") || InVirtualenv(path)
}

// describe records what the catalog says of the command as a whole.
func (s *Step) describe() {
	u, part := s.use, s.Part()
	part.Subcommand = u.First
	if n := len(u.Names); n > 0 && (u.After > n || u.Names[n-1] != part.Argv[n] || u.Names[0] != part.Argv[1]) {
		part.Plain = append(append(append(part.Plain, part.Argv[0]), u.Names...), part.Argv[1+u.After:]...)
	}
	part.Named = 1 + len(u.Names)
	calm := true
	for _, action := range u.Actions {
		s.Trace.Add(s.At, effect.Effect{Kind: action.Kind, Why: action.Why, Preset: action.Preset, Own: true})
		if action.Kind == effect.RunsProgram {
			part.Effects[len(part.Effects)-1].Blind = effect.BlindRun
		}
		calm = calm && action.Kind.Risk() == effect.Low
	}
	if u.Strange != "" {
		why := "is given `" + u.Strange + "`, which the catalog does not know"
		if len(u.Rest) > 0 {
			s.opaque(why)
		} else {
			s.Does(effect.UnlistedCommand, why)
		}
		s.mentionAll()
	}
	if u.Doubtful {
		s.Note(effect.ShellExpansion, effect.BlindAll, "An argument of `"+s.name+"` is not known until the command runs, and could be any flag or path.")
	}
	if calm && len(u.Rest) == 0 {
		s.Prints(s.argv...)
	}
	s.calm = calm
}

// TakesInput notes that the command may read just a piece of its input.
func (s *Step) TakesInput() {
	if s.Fed && s.Stdin == nil {
		s.Note(effect.ShellExpansion, effect.BlindAll, "It reads a piece of the script that it is in, which changes what the rest means.")
	}
}

// Prints notes a secret among values that a command may print.
func (s *Step) Prints(values ...word.Word) {
	for i := range values {
		if values[i].Secret {
			s.Note(effect.SecretsFile, 0, "It could print a variable that is named like a secret.")
			return
		}
	}
}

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
	case "gatepost":
		s.gatepost()
	case "git":
		s.git()
	case "grep":
		s.grep()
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
	case "xargs":
		s.xargs()
	default:
		s.flags()
		s.operands()
		s.print()
	}
}

// respell rewrites the arguments of the programs whose flags the catalog cannot describe.
func respell(handler string, args []word.Word) []word.Word {
	switch handler {
	case "fd":
		return respellFd(args)
	case "jq":
		return respellJq(args)
	case "tar":
		return respellTar(args)
	case "concurrently":
		return respellConcurrently(args)
	case "msbuild":
		return respellSlashes(args)
	case "rustup":
		// A numbered toolchain works as the stable one does.
		if len(args) > 0 && strings.HasPrefix(args[0].Text, "+1.") && strings.Trim(args[0].Text[1:], "0123456789.") == "" {
			return append([]word.Word{word.Of("+stable")}, args[1:]...)
		}
	}
	return args
}

// respellSlashes turns MSBuild's /p:NAME=VALUE and the like into flags.
func respellSlashes(args []word.Word) []word.Word {
	args = slices.Clone(args)
	for i, w := range args {
		if name, _, _ := strings.Cut(w.Text, ":"); catalog.Listed("/p /property /v /verbosity /t /target /clp /m /nologo /nr /nowarn /warnaserror /tl", name) {
			args[i].Text = "-" + w.Text[1:]
		}
	}
	return args
}

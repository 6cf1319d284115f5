package importer

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"gatepost/workspace/file"
	"gatepost/workspace/settings"
)

const maxFileBytes = 1 << 20

// topPriority is above the priority of any source's own rules.
const topPriority = 1 << 30

const (
	allow = "allow"
	ask   = "ask"
	deny  = "deny"
)

// severity ranks an action: the stricter, the higher.
func severity(action string) int { return slices.Index([]string{allow, ask, deny}, action) }

// origin is the entry that something comes from.
type origin struct {
	sourceFile
	entry string
	// personal is set when the user's own file holds an entry for the project at root.
	personal bool
}

// rule is a Gatepost rule with its place in the source's precedence. Among a
// source's rules the last match wins, except that no rule overrides a firm one.
type rule struct {
	settings.Rule
	origin
	firm bool
	// priority orders rules before their position does.
	priority int
	// part is set when the source's tool is only one of those that Tool covers.
	part string
	// liftsOnly is set for an allow that makes an exception, but grants nothing.
	liftsOnly bool
}

// item is a value for one of Gatepost's lists, such as "web.blockDomains".
type item struct {
	origin
	key, value string
	loosens    bool
}

// reader gathers what one source's files say.
type reader struct {
	*Options
	// origin is the entry being read.
	origin
	// firm and priority go to the rules that are added.
	firm     bool
	priority int

	filesRead []string
	rules     []rule
	items     []item
	notes     []Note
	// incomplete is set when something that may restrict could not be read.
	incomplete bool
	// deferred runs after the source's own finish.
	deferred []func()
}

// load reads the source's files that exist, or else the one that opts names.
func (s *source) load(opts *Options) *reader {
	r := &reader{Options: opts}
	files := s.files(opts.Dirs, opts.Root)
	if opts.File != "" {
		files = []sourceFile{opts.named(files)}
	}
	for _, f := range files {
		r.origin = origin{sourceFile: f}
		r.firm, r.priority = false, 0
		text, err := file.ReadText(f.path, maxFileBytes)
		if opts.File == "" && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)) {
			continue
		}
		r.filesRead = append(r.filesRead, f.path)
		if err == nil || f.hasExtension(".db") {
			err = s.read(r, file.UnixLines(text))
		}
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		if err != nil {
			r.entry = ""
			r.fail(err.Error())
		}
	}
	if s.finish != nil {
		s.finish(r)
	}
	for _, f := range r.deferred {
		f()
	}
	return r
}

func (r *reader) note(kind NoteKind, why string) {
	r.notes = append(r.notes, Note{kind, r.path, r.entry, why})
}

func (r *reader) drop(why string)   { r.note(Dropped, why) }
func (r *reader) narrow(why string) { r.note(Narrowed, why) }

// fail notes an entry that cannot be read, after which the source allows nothing.
func (r *reader) fail(why string) {
	r.incomplete = true
	r.note(Failed, why)
}

// action reads an action under any source's name for it. Anything else denies.
func (r *reader) action(name string) string {
	switch strings.ToLower(strings.TrimSpace(name)) {
	case allow:
		return allow
	case ask, "ask_user", "prompt":
		return ask
	case deny, "forbidden":
	default:
		r.narrow("its action is not one that Gatepost knows, so it denies")
	}
	return deny
}

// add records a rule. A tool may name its part, as in "edit/write_file".
func (r *reader) add(tool, action string, match settings.Rule) {
	tool, part, _ := strings.Cut(tool, "/")
	match.Tool, match.Action, match.Imported = tool, action, true
	if match.Pattern == "*" {
		match.Pattern = ""
	}
	// A rule that covers more than it did must not lift a stricter one beneath it.
	firm := r.firm || action == ask && r.entryIsNarrowed()
	r.rules = append(r.rules, rule{Rule: match, origin: r.origin, firm: firm, priority: r.priority, part: part})
}

// entryIsNarrowed reports whether the latest note says that the current entry was made stricter.
func (r *reader) entryIsNarrowed() bool {
	if len(r.notes) == 0 {
		return false
	}
	latest := r.notes[len(r.notes)-1]
	return latest.Kind == Narrowed && latest.File == r.path && latest.Entry == r.entry
}

func (r *reader) addPattern(tool, action, pattern string) {
	r.add(tool, action, settings.Rule{Pattern: pattern})
}

// explain sets the reason of r.rules[from:].
func (r *reader) explain(from int, reason string) {
	for i := from; i < len(r.rules); i++ {
		r.rules[i].Reason = strings.TrimSpace(reason)
	}
}

// inexact handles an entry with a condition that Gatepost lacks. An allow is
// dropped; for the others it reports that they should apply without the condition.
func (r *reader) inexact(action, condition string) (keep bool) {
	if action == allow {
		r.drop("Gatepost cannot match " + condition)
	} else {
		r.narrow("Gatepost cannot match " + condition + ", so the rule covers more")
	}
	return action != allow
}

// refuseUnlisted refuses every use of tool within pattern, except those that list adds,
// which should ask. It takes effect after all other rules, and lifts no denial.
func (r *reader) refuseUnlisted(tool, pattern string, list func()) {
	at := r.origin
	r.deferred = append(r.deferred, func() {
		for i, earlier := range r.rules {
			if earlier.Action == deny && overlap(earlier.Rule, settings.Rule{Tool: tool, Pattern: pattern}) {
				r.rules[i].firm = true
			}
		}
		r.origin = at
		r.firm, r.priority = false, topPriority
		r.addPattern(tool, deny, pattern)
		list()
	})
}

// mode notes a source's mode, if it sets one. Gatepost's mode holds for every
// agent and every session, so no import changes it.
func (r *reader) mode(key, name string) {
	if name != "" {
		r.entry = key + " " + name
		r.drop("a mode stays with its own tool; `gatepost mode NAME --save` sets one for every agent")
	}
}

// list adds values to the Gatepost list named key. loosens says that they allow something.
func (r *reader) list(key string, loosens bool, values ...string) {
	for _, value := range values {
		r.items = append(r.items, item{r.origin, key, value, loosens})
	}
}

// directories adds extra directories, of which relative ones are the project's.
func (r *reader) directories(key string, dirs []string) {
	for _, dir := range dirs {
		r.entry = key + " " + dir
		dir = r.Dirs.Expand(dir)
		if !filepath.IsAbs(dir) && r.root == "" {
			r.drop("it is relative, and so differs from project to project")
			continue
		}
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(r.root, dir)
		}
		r.list(additionalDirectories, true, filepath.Clean(dir))
	}
}

// sandbox notes a source's own sandbox.
func (r *reader) sandbox(key string) {
	r.entry = key
	r.drop("that tool keeps enforcing its own sandbox; Gatepost's is the sandbox setting")
}

package importer

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"gatepost/workspace/file"
	"gatepost/workspace/settings"
)

const maxFileBytes = 1 << 20

const (
	allow = "allow"
	ask   = "ask"
	deny  = "deny"
)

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

	read  []string
	rules []rule
	items []item
	notes []Note
	// incomplete is set when something that may restrict could not be read.
	incomplete bool
	// last runs after the source's own finish.
	last []func()
}

func (s source) load(opts *Options) *reader {
	r := &reader{Options: opts}
	files := s.files(opts.Dirs, opts.Root)
	if opts.File != "" {
		files = []sourceFile{opts.named(files)}
	}
	for _, f := range files {
		r.origin, r.firm, r.priority = origin{sourceFile: f}, false, 0
		text, err := file.ReadText(f.path, maxFileBytes)
		if opts.File == "" && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)) {
			continue
		}
		r.read = append(r.read, f.path)
		if err == nil || f.is(".db") {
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
	for _, f := range r.last {
		f()
	}
	return r
}

func (r *reader) note(kind NoteKind, format string, args ...any) {
	r.notes = append(r.notes, Note{kind, r.path, r.entry, fmt.Sprintf(format, args...)})
}

func (r *reader) drop(why string)   { r.note(Dropped, "%s", why) }
func (r *reader) narrow(why string) { r.note(Narrowed, "%s", why) }

func (r *reader) fail(why string) {
	r.incomplete = true
	r.note(Failed, "%s", why)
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
	n := len(r.notes)
	widened := n > 0 && r.notes[n-1].Kind == Narrowed && r.notes[n-1].File == r.path && r.notes[n-1].Entry == r.entry
	r.rules = append(r.rules, rule{Rule: match, origin: r.origin, firm: r.firm || widened && action == ask, priority: r.priority, part: part})
}

func (r *reader) addPattern(tool, action, pattern string) {
	r.add(tool, action, settings.Rule{Pattern: pattern})
}

// explain gives the rules added since the count was from a reason.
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

// only refuses every use of tool within pattern, except those that list adds,
// which should ask. It takes effect after all other rules, and lifts no denial.
func (r *reader) only(tool, pattern string, list func()) {
	at := r.origin
	r.last = append(r.last, func() {
		for i, earlier := range r.rules {
			if earlier.Action == deny && overlap(earlier.Rule, settings.Rule{Tool: tool, Pattern: pattern}) {
				r.rules[i].firm = true
			}
		}
		r.origin, r.firm, r.priority = at, false, 1<<30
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
		} else if !filepath.IsAbs(dir) {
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

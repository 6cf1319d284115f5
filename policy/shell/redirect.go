package shell

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/policy/word"
)

// redirection is what a statement's redirections leave its command with.
type redirection struct {
	stdin   *word.Word
	moved   bool // standard output goes elsewhere, or carries errors too
	mayFail bool
	// output is the position of the part that writes standard output to a file, or 0.
	output int
}

func (s *shell) redirect(redirs []*syntax.Redirect, dir string, stdin *word.Word) redirection {
	r := redirection{stdin: stdin}
	for _, redir := range redirs {
		fd := ""
		if redir.N != nil {
			fd = redir.N.Value
			if fd[0] == '{' {
				s.noteHiddenCode(redir, dir, "The redirection sets a variable that cannot be followed.")
			}
			fd = cmp.Or(strings.TrimLeft(fd, "0"), "0")
		}
		var input *word.Word
		switch redir.Op {
		case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
			text := s.hereText(redir, dir)
			input = &text
			if text.Secret {
				step := s.runner.Begin(s.at(redir.Word, dir), nil)
				step.Prints(text)
			}
			s.runner.HereText(s.at(redir.Word, dir), text)
		case syntax.RdrIn, syntax.DplIn, syntax.RdrInOut:
			input = s.readFrom(&r, redir, dir)
			s.noteInput(redir, dir, fd)
		default:
			s.writeTo(&r, redir, dir, fd)
			if fd != "0" {
				continue
			}
		}
		r.moved = r.moved || fd == "1"
		if fd == "" || fd == "0" {
			// zsh reads every input that it is given, one after the other.
			if r.stdin != nil && input != nil {
				input = &word.Word{Text: word.Hole, Doubt: word.Any}
			}
			r.stdin = input
		}
	}
	return r
}

// reopens explains why an output must not be a file that is only judged as read.
const reopens = "Writing to /dev/stdout or /dev/stderr would then change a file that was opened for reading."

// noteInput remembers a descriptor that is opened for reading.
func (s *shell) noteInput(redir *syntax.Redirect, dir, fd string) {
	switch {
	case fd == "" || fd == "0" || redir.Op == syntax.RdrInOut:
	case effect.IsStream("/dev/fd/" + fd):
		s.noteHiddenCode(redir, dir, reopens)
	case s.inputs == nil:
		s.inputs = map[string]bool{fd: true}
	default:
		s.inputs[fd] = true
	}
}

func isDescriptor(w word.Word) bool { return w.Known() && w.Numeric() }

func (s *shell) readFrom(r *redirection, redir *syntax.Redirect, dir string) *word.Word {
	r.mayFail = true
	input := word.Unknown(word.Any)
	if subst, ok := redir.Word.Parts[0].(*syntax.ProcSubst); ok && len(redir.Word.Parts) == 1 {
		input = s.subshell(dirs{dir}, func(d dirs) flow { return s.list(subst.Stmts, d, nil) }).out
		return &input
	}
	for _, target := range s.fields([]*syntax.Word{redir.Word}, dir) {
		if target.Is("/dev/null") {
			return &word.Word{}
		} else if redir.Op == syntax.DplIn && isDescriptor(target) || effect.IsStream(target.Text) {
			return nil
		}
		step := s.open(redir, dir, target, effect.Effect{Op: effect.Read})
		if redir.Op == syntax.RdrInOut {
			step.Touch(target, effect.Effect{Op: effect.Write, Append: true})
		}
	}
	return &input
}

func (s *shell) writeTo(r *redirection, redir *syntax.Redirect, dir, fd string) {
	isOutput := fd == "" || fd == "1"
	for _, target := range s.fields([]*syntax.Word{redir.Word}, dir) {
		r.moved = r.moved || isOutput || !target.Is("/dev/null")
		if effect.IsStream(target.Text) && !program.IsInput(target.Text) {
			continue
		} else if redir.Op == syntax.DplOut && isDescriptor(target) {
			if from := strings.Trim(target.Text, "-"); from != "" && (strings.Trim(from, "0") == "" || s.inputs[strings.TrimLeft(from, "0")]) {
				s.noteHiddenCode(redir, dir, reopens)
			}
			r.mayFail = r.mayFail || !target.Is("1") && !target.Is("2")
			continue
		}
		if strings.HasPrefix(target.Text, "!") {
			target = word.Unknown(word.Any) // zsh's >! writes to the next word
		}
		r.mayFail = true
		appends := redir.Op == syntax.AppOut || redir.Op == syntax.AppAll
		step := s.open(redir, dir, target, effect.Effect{Op: effect.Write, Append: appends, Truncates: !appends})
		if isOutput {
			r.output = step.At
		}
	}
}

// open makes a part of a redirection to or from a file.
func (s *shell) open(redir *syntax.Redirect, dir string, target word.Word, e effect.Effect) program.Step {
	step := s.runner.Begin(s.at(redir, dir), nil)
	if address, ok := strings.CutPrefix(target.Text, "/dev/"); ok && (strings.HasPrefix(address, "tcp/") || strings.HasPrefix(address, "udp/")) {
		host, _, _ := strings.Cut(address[4:], "/")
		step.Fetch(address[:3] + "://" + host)
	} else {
		step.Touch(target, e)
	}
	return step
}

// recordOutput records what the command put in the file that its output went to.
func (r *redirection) recordOutput(trace *effect.Trace, out word.Word) {
	if r.output > 0 {
		program.RecordOutput(trace, r.output, out)
	}
}

// hereText expands a here-document or here-string.
func (s *shell) hereText(redir *syntax.Redirect, dir string) word.Word {
	if redir.Op == syntax.WordHdoc {
		return s.text(redir.Word, dir).Plus(word.Of("\n"))
	} else if redir.Hdoc == nil {
		return word.Word{}
	}
	delimiter := redir.Word.Lit()
	expands := delimiter != "" && !strings.Contains(delimiter, `\`)
	b, lineStart := builder{shell: s, dir: dir}, true
	for i, part := range redir.Hdoc.Parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			b.parts(redir.Hdoc.Parts[i:i+1], true)
			lineStart = false
			continue
		}
		text := lit.Value
		if redir.Op == syntax.DashHdoc {
			lines := strings.Split(text, "\n")
			for n := range lines {
				if n > 0 || lineStart {
					lines[n] = strings.TrimLeft(lines[n], "\t")
				}
			}
			text = strings.Join(lines, "\n")
		}
		if expands {
			text = unescape(text, "$`\\")
		}
		b.add(word.Of(strings.ReplaceAll(text, carriageReturn, "\r")), "")
	}
	text, _ := b.take()
	return text
}

package program

import (
	"slices"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/word"
)

// maxBatch is how many neighbours are enough to give an item every role that a program has.
const maxBatch = 4

func (s *Step) xargs() {
	s.flags()
	u := s.use
	argv := append(u.Words(), u.Rest...)
	if len(argv) == 0 {
		argv = []word.Word{word.Of("echo")}
	}
	marks := u.Values("-I -i -J --replace")
	if len(marks) == 0 && u.Has("-i --replace") {
		marks = append(marks, word.Of("{}"))
	}
	input := word.Unknown(word.Any)
	if s.Stdin != nil && !u.Has("-a --arg-file") {
		input = *s.Stdin
	}
	items := s.items(input)
	s.Stdin = nil
	// A count after the mark takes its place.
	if counts := u.Values("-n --max-args"); len(marks) == 0 || u.Has("-L -l --max-lines") || slices.ContainsFunc(counts, func(w word.Word) bool { return !w.Is("1") }) {
		if len(items) > 1 && u.Has("-n --max-args -L -l --max-lines -s --max-chars") {
			// Each batch puts other items in the first and the last place.
			for i := range items[1:] {
				s.wrap(argv[0], slices.Concat(argv[1:], items[i+1:min(i+1+maxBatch, len(items))]))
				s.wrap(argv[0], slices.Concat(argv[1:], items[max(i+1-maxBatch, 0):i+1]))
				s.wrap(argv[0], slices.Concat(argv[1:], items[i:i+1]))
			}
		}
		s.wrap(argv[0], slices.Concat(argv[1:], items))
		s.out = listing(s.out)
		if len(marks) == 0 {
			return
		}
	}
	mark := marks[len(marks)-1]
	for _, item := range items {
		item.Split = u.Has("-J")
		if !mark.Known() || input.Known() && strings.ContainsAny(input.Text, " \t") {
			item = word.Unknown(word.Any)
		}
		filled := fill(s.Trace, argv, mark.Text, item)
		s.wrap(filled[0], filled[1:])
		if filled[0].Text != argv[0].Text {
			s.wrap(argv[0], filled[1:]) // GNU xargs leaves the program's name alone
		}
	}
	s.out = word.Unknown(word.Any)
}

// items returns the arguments that xargs makes of its input.
func (s *Step) items(input word.Word) []word.Word {
	exact := s.use.Has("-0 --null")
	switch {
	case input.Known() && !exact && !s.use.Has("-d --delimiter -E -e --eof") && !strings.ContainsAny(input.Text, `"'\`):
		var items []word.Word
		for item := range strings.FieldsFuncSeq(input.Text, func(r rune) bool { return r == ' ' || r == '\t' || r == '\n' }) {
			items = append(items, word.Of(item))
		}
		return items
	case input.Known() || input.Text != word.Hole || s.use.Has("-d --delimiter") && !s.use.Values("-d --delimiter")[0].Is(`\n`):
		input = word.Word{Text: word.Hole, Doubt: word.Any, Secret: input.Secret}
	}
	input.Split = true
	return []word.Word{input}
}

// fill replaces each mark in argv with an item.
func fill(trace *effect.Trace, argv []word.Word, mark string, item word.Word) []word.Word {
	filled := slices.Clone(argv)
	for i, w := range argv {
		trace.Step(len(w.Text) / 64)
		if mark == "" || !strings.Contains(w.Text, mark) {
			continue
		}
		filled[i] = item
		if w.Text != mark {
			// Its size is charged first, since a long item may stand in for many marks.
			trace.Step(strings.Count(w.Text, mark) * len(item.Text) / 64)
			filled[i] = word.Word{
				Text: strings.ReplaceAll(w.Text, mark, item.Text), Doubt: max(w.Doubt, item.Doubt), Split: w.Split || item.Split, Secret: w.Secret || item.Secret,
			}
		}
	}
	return filled
}

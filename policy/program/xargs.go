package program

import (
	"slices"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/word"
)

// maxBatch is the size of the batches of items that are tried. It is enough for an item to appear in
// every operand position that has a role of its own.
const maxBatch = 4

func (s *Step) xargs() {
	s.flags()
	u := s.use
	argv := append(u.Words(), u.Rest...)
	if len(argv) == 0 {
		argv = []word.Word{word.Of("echo")}
	}
	placeholders := u.Values("-I -i -J --replace")
	if len(placeholders) == 0 && u.Has("-i --replace") {
		placeholders = append(placeholders, word.Of("{}"))
	}
	input := word.Unknown(word.Any)
	if s.Stdin != nil && !u.Has("-a --arg-file") {
		input = *s.Stdin
	}
	items := s.items(input)
	s.Stdin = nil
	// A count that comes after a placeholder switches it off, so with both, both readings count.
	counted := u.Has("-L -l --max-lines") || slices.ContainsFunc(u.Values("-n --max-args"), func(w word.Word) bool { return !w.Is("1") })
	if len(placeholders) == 0 || counted {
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
		if len(placeholders) == 0 {
			return
		}
	}
	placeholder := placeholders[len(placeholders)-1]
	for _, item := range items {
		item.Split = u.Has("-J")
		if !placeholder.Known() || input.Known() && strings.ContainsAny(input.Text, " \t") {
			item = word.Unknown(word.Any)
		}
		filled := fillPlaceholder(s.Trace, argv, placeholder.Text, item)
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
		input = input.AsUnknown()
	}
	input.Split = true
	return []word.Word{input}
}

// fillPlaceholder replaces each placeholder in argv with an item.
func fillPlaceholder(trace *effect.Trace, argv []word.Word, placeholder string, item word.Word) []word.Word {
	filled := slices.Clone(argv)
	for i, w := range argv {
		trace.Step(len(w.Text) / 64)
		if placeholder == "" || !strings.Contains(w.Text, placeholder) {
			continue
		}
		filled[i] = item
		if w.Text != placeholder {
			// Its size is charged first, since a long item may stand in for many placeholders.
			trace.Step(strings.Count(w.Text, placeholder) * len(item.Text) / 64)
			filled[i] = word.Word{
				Text: strings.ReplaceAll(w.Text, placeholder, item.Text), Doubt: max(w.Doubt, item.Doubt), Split: w.Split || item.Split, Secret: w.Secret || item.Secret,
			}
		}
	}
	return filled
}

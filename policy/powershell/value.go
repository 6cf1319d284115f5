package powershell

import (
	"slices"
	"strings"

	"gatepost/policy/word"
)

// class says what kind of object a value holds, which decides what its members can do.
type class uint8

const (
	object    class = iota // may be anything, such as a file with a Delete method
	plain                  // text, numbers, and data made of them
	fileClass              // files and folders; the words are their absolute paths
	process                // what Get-Process gives
	location               // what Get-Location gives; the word is its path
)

// value is what is known of the objects that an expression or command gives.
type value struct {
	words []word.Word
	class class
	// list is set when it may be an array, even of one element.
	list bool
	// some is set when it holds any number of each word, in any order, or none.
	some bool
}

func nothing() value           { return value{class: plain} }
func scalar(w word.Word) value { return value{words: []word.Word{w}, class: plain} }
func anyNumber() value         { return scalar(word.Unknown(word.Number)) }
func anyText() value           { return anyOf(plain) }
func anyObject() value         { return anyOf(object) }

func anyOf(c class) value {
	return value{words: []word.Word{word.Unknown(word.Any)}, class: c, list: true, some: true}
}

// derivedFrom stands for whatever can be computed from some values.
func derivedFrom(values ...value) value {
	if slices.ContainsFunc(values, func(v value) bool { return v.class != plain }) {
		return anyObject()
	}
	return anyText()
}

// selection stands for any part of the value.
func (v value) selection() value {
	v.list, v.some = true, true
	return v
}

// element is one of the value's words by itself.
func (v value) element(i int) value { return value{words: v.words[i : i+1 : i+1], class: v.class} }

// single reports whether the value is exactly one object.
func (v value) single() bool { return len(v.words) == 1 && !v.some }

func (v value) isNumber() bool {
	return v.single() && !v.list && v.words[0].Doubt == word.Number && v.words[0].Text == word.Hole
}

func (v value) secret() bool {
	return slices.ContainsFunc(v.words, func(w word.Word) bool { return w.Secret })
}

// text is the value as one string. A file becomes its name in version 5.1, and its path in version 7.
func (v value) text() word.Word {
	switch {
	case len(v.words) == 0:
		return word.Word{}
	case v.single() && (v.class == plain || v.class == location):
		return v.words[0]
	}
	return word.Word{Text: word.Hole, Doubt: word.Any, Secret: v.secret()}
}

// lines is the text that the value puts in a file or a program's input.
func (v value) lines(end string) word.Word {
	if v.some || v.class != plain || !word.AllKnown(v.words) {
		return word.Unknown(word.Any)
	}
	var text strings.Builder
	for _, w := range v.words {
		text.WriteString(w.Text + end)
	}
	return word.Of(text.String())
}

// maxElements is the longest array whose elements are kept apart.
const maxElements = 256

// then returns the objects of v, followed by those of next.
func (v value) then(next value) value {
	switch {
	case len(v.words) == 0:
		return next
	case len(next.words) == 0:
		return v
	case v.class != next.class || len(v.words)+len(next.words) > maxElements:
		all := derivedFrom(v, next)
		all.words[0].Secret = v.secret() || next.secret()
		return all
	}
	return value{words: slices.Concat(v.words, next.words), class: v.class, list: true, some: v.some || next.some}
}

func (v value) same(other value) bool {
	sameWord := func(a, b word.Word) bool {
		return a.Text == b.Text && a.Doubt == b.Doubt && len(a.Files) == len(b.Files) && (a.Files == nil || &a.Files[0] == &b.Files[0])
	}
	return v.class == other.class && v.list == other.list && v.some == other.some && slices.EqualFunc(v.words, other.words, sameWord)
}

// or returns a value that covers both.
func (v value) or(other value) value {
	if v.same(other) {
		return v
	}
	return derivedFrom(v, other)
}

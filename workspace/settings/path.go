package settings

import (
	"errors"
	"strings"
)

// ParsePath splits a dotted key such as sandbox.mode or "permission.bash.git *".
// The last name that a key can have is taken whole, dots included. It returns
// the name of the setting that the path lies in.
func ParsePath(dotted string) (path []string, setting string, err error) {
	var k *key
	for i := range keys {
		if under(keys[i].name, dotted) {
			k = &keys[i] // the deepest comes last
		}
	}
	if k == nil || k.shape == group && k.name != dotted {
		return nil, "", errors.New("unknown key " + quote(shorten(dotted)) + didYouMean(nearestKey(dotted)))
	}
	path = strings.Split(k.name, ".")
	if k.name == dotted {
		return path, k.name, nil
	}
	var depth int
	switch k.shape {
	case switches, textMap:
		depth = 1
	case table:
		depth = 2
	case profiles:
		depth = 3
	case projects:
		return nil, "", errors.New(`"projectConfig" can only be named as a whole; choose the project separately`)
	default:
		return nil, "", errors.New(quote(k.name) + " has no keys inside it")
	}
	return append(path, strings.SplitN(dotted[len(k.name)+1:], ".", depth)...), k.name, nil
}

// Typed returns the change that a person means by typing words for a path in a
// setting: a word that looks like a list or an object is JSON, and any other is
// what the setting takes. With add, the words join a list.
func Typed(setting string, path, words []string, add bool) (Change, error) {
	k := lookup(setting)
	values := make([]any, len(words))
	for i, word := range words {
		values[i] = k.typed(word)
	}
	_, whole := values[0].(Raw)
	switch {
	case add && k.isList(), add && k.shape == ruleList:
		return Append(path, values...), nil
	case add:
		return nil, errors.New(quote(setting) + " is not a list")
	case k.isList() && (len(words) > 1 || !whole):
		return Set(path, words), nil
	case len(words) > 1:
		return nil, errors.New(quote(setting) + " takes one value; quote it if it has spaces")
	}
	return Set(path, values[0]), nil
}

func (k *key) typed(word string) any {
	_, syntax := parseNode(word)
	switch {
	case k.shape == text, k.shape == textMap && syntax != nil:
	case strings.HasPrefix(word, `["`), strings.HasPrefix(word, `{"`):
		return Raw(word) // even if it does not parse, so that the mistake is named
	case syntax != nil:
	case word[0] == '[', word[0] == '{', k.shape == boolean, k.shape == count, k.shape == duration, k.shape == switches:
		return Raw(word)
	}
	return word
}

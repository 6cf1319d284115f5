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
	if path = strings.Split(k.name, "."); k.name == dotted {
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

// Typed returns the value that a person means by typing words for a setting:
// JSON if it looks like a list or an object, and else what the setting takes.
func Typed(setting string, words []string) (any, error) {
	k, word := lookup(setting), words[0]
	structured := len(words) == 1 && (strings.HasPrefix(word, "[") || strings.HasPrefix(word, "{"))
	switch {
	case structured && k.shape != text:
		return Raw(word), nil
	case k.shape == list || k.shape == choice || k.shape == folders:
		return words, nil
	case len(words) > 1:
		return nil, errors.New(quote(setting) + " takes one value; quote it if it has spaces")
	case k.shape == flag || k.shape == count || k.shape == duration || k.shape == switches:
		if _, err := parseNode(word); err == nil {
			return Raw(word), nil
		}
	}
	return word, nil
}

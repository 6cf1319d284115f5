package redact

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Evidence says how clearly a file's content is secret.
type Evidence uint8

// The kinds of evidence, from the weakest.
const (
	// Harmless content has only wording, switches, addresses and references to secrets.
	Harmless Evidence = iota
	// SomeValue is any other value.
	SomeValue
	// Credential is a value under a secret name, or a generated one under any other.
	Credential
	// Generated is a known token format, or a generated value that stands alone or under a secret name.
	Generated
)

// Examine returns the strongest evidence in a file. It fails for a file that
// is binary, over 1 MiB or unreadable.
func Examine(path string) (Evidence, error) {
	text, err := readText(path, maxSecretFile)
	if err != nil {
		return Harmless, err
	}
	knownFormat := func(secret span) bool { return secret.certain }
	if strings.Contains(text, "PRIVATE KEY-----") || slices.ContainsFunc((*Redactor)(nil).find(text, false).spans, knownFormat) {
		return Generated, nil
	}
	found := parseEntries(filepath.Base(path), text)
	hasPhrases := slices.ContainsFunc(found, func(e entry) bool { return e.wording() && strings.Contains(e.value, " ") })
	strongest := Harmless
	for _, e := range found {
		// Among phrases, a capitalised word is a label too.
		if evidence := e.evidence(); evidence != SomeValue || !hasPhrases || !capitalised(e.value) || e.name == "" {
			strongest = max(strongest, evidence)
		}
	}
	return strongest, nil
}

func (e entry) evidence() Evidence {
	value, named := e.value, credentialName(e.name)
	switch {
	case e.isPlaceholder() || setting(value) && !anyOf(value, digit) || e.wording():
		return Harmless
	case strings.Contains(value, "://"): // its password is an entry of its own
		if (named || strings.Contains(strings.ToLower(e.name+value), "hook")) && len(generatedParts(value)) > 0 {
			return Credential
		}
		return Harmless
	case isCommonplace(value) || len(value) < 6:
	case (named || e.name == "") && generated(value):
		return Generated
	case secretName(e.name), named && hasLetterAndDigit(value) && !strings.ContainsAny(value, "/ "):
		return Credential
	case random(value) && anyOf(value, lower) && anyOf(value, upper) && !isDescriptiveName(e.name) && !isIdentifierName(e.name):
		return Credential
	}
	if isWord(lastWord(e.name), "version kind name namespace type region port linker strategy pattern prefix loglevel") {
		return Harmless
	}
	return SomeValue
}

// isPlaceholder is reference for a value in a file, whose start and end are certain.
func (e entry) isPlaceholder() bool {
	value := e.value
	switch {
	case value == "":
		return true
	case oneOf(value[0], "{[<("):
		return len(value) <= 2 || strings.Contains(value, "{{") || bracketed(value) && describesValue(value[1:len(value)-1])
	case value[0] != '$' || len(value) == 1:
		return reference(value)
	}
	switch name := value[1:]; {
	case name[0] == '{':
		return strings.Contains(name, "}")
	case name[0] == '(':
		return bracketed(name) || strings.Contains(name, " ")
	case allOf(name, upper|digit|dash):
		return strings.Contains(name, "_") || !anyOf(name, digit)
	default:
		return !e.literal && allOf(name, letter|dash|dot) && (strings.Contains(name, "_") || isCommonplace(name))
	}
}

// describesValue reports text that says what belongs in its place, such as "your-api-key".
func describesValue(text string) bool {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("-_.", r) })
	return strings.ContainsAny(text, ` "'`) || slices.ContainsFunc(words, func(word string) bool {
		return isCommonplace(word) && !anyOf(word, digit) || secretName(word) || isWord(word, "here insert replace todo value redacted hidden unset")
	})
}

// wording reports a text for people to read, such as a form's label.
func (e entry) wording() bool {
	if e.name == "" || !capitalised(strings.Fields(e.value + " .")[0]) {
		return false
	}
	folded := strings.ToLower(e.value)
	if strings.Contains(strings.ToLower(e.name), folded) {
		return true
	}
	// Under a secret name, a phrase is a passphrase unless it speaks of one.
	speaksOfSecret := func(word string) bool {
		return isWord(strings.Trim(word, ".,:?!"), "password passwords passphrase token")
	}
	return strings.Contains(folded, " ") && (!credentialName(e.name) || slices.ContainsFunc(strings.Fields(folded), speaksOfSecret))
}

// capitalised reports a word of letters that does not start in lower case.
func capitalised(word string) bool {
	word = strings.TrimRight(word, ".,:?!")
	first, size := utf8.DecodeRuneInString(word)
	return unicode.IsLetter(first) && !unicode.IsLower(first) &&
		!strings.ContainsFunc(word[size:], func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' || unicode.IsUpper(r) })
}

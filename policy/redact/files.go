package redact

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gatepost/workspace/file"
)

// maxSecretFile is the size above which a file is data, not a list of credentials.
const maxSecretFile = 1 << 20

// File is a file whose values are to be hidden.
type File struct {
	Path string
	// Settings is set for a file that holds much else: only its evident credentials are hidden.
	Settings bool
}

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

var errBinary = errors.New("not a text file")

func readText(path string) (string, error) {
	text, err := file.ReadText(path, maxSecretFile)
	if strings.Contains(text, "\x00") {
		return "", errBinary
	}
	return text, err
}

// Examine returns the strongest evidence in a file. It fails for a file that
// is binary, over 1 MiB or unreadable.
func Examine(path string) (Evidence, error) {
	text, err := readText(path)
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

// values returns the values in the file that are worth hiding.
func (f File) values() (values []string) {
	name := filepath.Base(f.Path)
	if strings.HasSuffix(name, ".pub") || strings.HasPrefix(name, "known_hosts") || name == "authorized_keys" {
		return nil
	}
	text, err := readText(f.Path)
	if err != nil {
		return nil
	}
	found := parseEntries(name, text)
	for _, e := range found {
		if strings.Contains(e.value, "://") {
			values = append(values, generatedParts(e.value)...)
		} else if e.worthHiding(f.Settings && len(found) > 1) {
			values = append(values, e.value)
		}
	}
	return values
}

// generatedParts returns the parts of a URL that look generated, as in a webhook.
func generatedParts(address string) []string {
	parts := strings.FieldsFunc(address, func(r rune) bool { return strings.ContainsRune("/:@?&=#.", r) })
	return slices.DeleteFunc(parts, func(part string) bool { return !random(part) })
}

// worthHiding is false for plain configuration, which source code and ordinary
// output would also contain.
func (e entry) worthHiding(amongSettings bool) bool {
	switch value := e.value; {
	case len(value) < 6 || e.standsIn() || commonplace(value) || e.wording() || strings.HasPrefix(value, "-----"):
		return false
	case e.evidence() >= Credential:
		return true
	case amongSettings:
		return false
	case credentialName(e.name) || random(value):
		return true
	case describes(e.name), allOf(value, digit|dot|dash), strings.Contains(value, " "):
		return false
	default:
		return len(value) >= 16 || len(value) >= 8 && mixed(value)
	}
}

func (e entry) evidence() Evidence {
	value, named := e.value, credentialName(e.name)
	switch {
	case e.standsIn() || setting(value) && !anyOf(value, digit) || e.wording():
		return Harmless
	case strings.Contains(value, "://"): // its password is an entry of its own
		if (named || strings.Contains(strings.ToLower(e.name+value), "hook")) && len(generatedParts(value)) > 0 {
			return Credential
		}
		return Harmless
	case commonplace(value) || len(value) < 6:
	case (named || e.name == "") && generated(value):
		return Generated
	case secretName(e.name), named && mixed(value) && !strings.ContainsAny(value, "/ "):
		return Credential
	case random(value) && anyOf(value, lower) && anyOf(value, upper) && !describes(e.name) && !identifies(e.name):
		return Credential
	}
	if isWord(lastWord(e.name), "version kind name namespace type region port linker strategy pattern prefix loglevel") {
		return Harmless
	}
	return SomeValue
}

// standsIn is reference for a value in a file, whose start and end are certain.
func (e entry) standsIn() bool {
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
		return !e.literal && allOf(name, letter|dash|dot) && (strings.Contains(name, "_") || commonplace(name))
	}
}

// describesValue reports text that says what belongs in its place, such as "your-api-key".
func describesValue(text string) bool {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("-_.", r) })
	return strings.ContainsAny(text, ` "'`) || slices.ContainsFunc(words, func(word string) bool {
		return commonplace(word) && !anyOf(word, digit) || secretName(word) || isWord(word, "here insert replace todo value redacted hidden unset")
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

// lastWord returns the end of a name in snake, kebab, dotted or camel case.
func lastWord(name string) string {
	name = name[strings.LastIndexAny(name, "_-.:/ ")+1:]
	for i := len(name) - 1; i > 0; i-- {
		if is(name[i], upper) && is(name[i-1], lower) {
			return name[i:]
		}
	}
	return name
}

// describes reports a name whose value says where or how, such as DB_HOST.
func describes(name string) bool {
	return isWord(lastWord(name), `host hostname port region zone env environment name
		model user username email from dir directory path file level version bucket domain url uri endpoint server
		cluster context namespace project database db schema driver provider type format mode locale lang tz timezone
		image tag branch prefix queue topic origin origins scope scopes options opts flags command kind
		registry linker strategy pattern`)
}

// identifies reports a name whose value may be generated, and yet is public.
func identifies(name string) bool {
	return isWord(lastWord(name), "id ids uuid guid arn hash sha checksum digest integrity fingerprint address") || lookupKey(name)
}

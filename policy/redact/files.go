package redact

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"gatepost/workspace/file"
)

const (
	// maxSecretFile is the size above which a file that may be secret is data, not a list of credentials.
	maxSecretFile = 1 << 20
	// maxSureFile is the limit for one that is secret by its name, such as a Terraform state.
	maxSureFile = 64 << 20
)

// File is a file whose values are to be hidden.
type File struct {
	Path string
	// Settings is set for a file that holds much else: only its evident credentials are hidden.
	Settings bool
}

var errBinary = errors.New("not a text file")

func readText(path string, limit int64) (string, error) {
	text, err := file.ReadText(path, limit)
	if strings.Contains(text, "\x00") {
		return "", errBinary
	}
	return text, err
}

// values returns the values in the file that are worth hiding.
func (f File) values() (values []string) {
	name := filepath.Base(f.Path)
	if strings.HasSuffix(name, ".pub") || strings.HasPrefix(name, "known_hosts") || name == "authorized_keys" {
		return nil
	}
	limit := int64(maxSureFile)
	if f.Settings {
		limit = maxSecretFile
	}
	text, err := readText(f.Path, limit)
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
	case len(value) < 6 || e.isPlaceholder() || isCommonplace(value) || e.wording() || strings.HasPrefix(value, "-----"):
		return false
	case e.evidence() >= Credential:
		return true
	case amongSettings:
		return false
	case credentialName(e.name) || random(value):
		return true
	case isDescriptiveName(e.name), allOf(value, digit|dot|dash), strings.Contains(value, " "):
		return false
	default:
		return len(value) >= 16 || len(value) >= 8 && hasLetterAndDigit(value)
	}
}

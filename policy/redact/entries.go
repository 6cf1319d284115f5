package redact

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// entry is one value in a file. The name is empty for a value that stands alone.
type entry struct {
	name, value string
	// literal is set where the file's syntax rules out a variable, as in single quotes.
	literal bool
}

// entries collects the values of one file. A value that programs read in
// different ways is there in each of its forms.
type entries []entry

// parseEntries reads text in the format that it, or the file's name, suggests.
func parseEntries(fileName, text string) (found entries) {
	switch {
	case strings.Contains(fileName, "pgpass"):
		found.readPgpass(text)
	case strings.Contains(fileName, "netrc") || strings.Contains(fileName, "authinfo"):
		found.readNetrc(text)
	case found.readJSON("", text), found.readXML(text):
	default:
		found.readLines(text)
	}
	return found
}

// add keeps a value, each of its lines if it has several, and the passwords inside it.
func (e *entries) add(name, value string, literal bool) {
	value = strings.TrimSpace(value)
	switch {
	case value == "":
	case e.readJSON(name, value):
	case strings.Contains(value, "\n"):
		public := false
		for line := range strings.Lines(value) {
			if strings.HasPrefix(strings.TrimSpace(line), "-----") {
				public = opensPublicBlock(line)
			} else if !public {
				e.add(name, line, true)
			}
		}
	default:
		*e = append(*e, entry{name, value, literal})
		e.addEmbedded(value, literal)
	}
}

func opensPublicBlock(line string) bool {
	return strings.Contains(line, "BEGIN CERTIFICATE") || strings.Contains(line, "BEGIN PUBLIC")
}

// addEmbedded keeps the passwords in a URL, a connection string or a list of flags.
func (e *entries) addEmbedded(value string, literal bool) {
	if !strings.ContainsAny(value, ":= ") {
		return
	}
	var passwords []string
	for _, secret := range (*Redactor)(nil).find(value, true).spans {
		passwords = append(passwords, value[secret.start:secret.end])
	}
	// Here the value's end is known, so its password may hold any character.
	if at := strings.LastIndexByte(value, '@'); at >= 0 {
		_, login, isURL := strings.Cut(value[:at], "://")
		if user, password, _ := strings.Cut(login, ":"); isURL && !strings.Contains(user, "/") && !startsWithPort(password) {
			passwords = append(passwords, password)
		} else if !isURL && strings.HasPrefix(value[at:], "@tcp(") {
			_, password, _ := strings.Cut(value[:at], ":")
			passwords = append(passwords, password)
		}
	}
	if _, password, _ := strings.Cut(value, ":"); random(password) && anyOf(password, upper) && password[0] != '/' { // user:token
		passwords = append(passwords, password)
	}
	for _, password := range passwords {
		*e = append(*e, entry{"password", password, literal})
		if decoded, err := url.PathUnescape(password); err == nil && decoded != password {
			*e = append(*e, entry{"password", decoded, true})
		}
	}
}

// startsWithPort reports text such as "3000/@scope/name".
func startsWithPort(text string) bool {
	n := leading(text, digit)
	return n > 0 && strings.HasPrefix(text[n:], "/")
}

func (e *entries) readPgpass(text string) {
	for line := range strings.Lines(text) {
		if fields := strings.SplitN(line, ":", 5); len(fields) == 5 {
			e.add("password", strings.NewReplacer(`\:`, ":", `\\`, `\`).Replace(fields[4]), true)
		}
	}
}

func (e *entries) readNetrc(text string) {
	for rest := strings.Join(strings.Fields(text), " "); ; {
		var found bool
		_, rest, found = strings.Cut(rest, "password ")
		if !found {
			return
		}
		password, _, _ := strings.Cut(rest, " ")
		if strings.HasPrefix(rest, `"`) {
			password, _, _ = cutQuoted(rest)
		}
		e.add("password", password, true)
	}
}

// readJSON reports whether text is a JSON object or array.
func (e *entries) readJSON(name, text string) bool {
	text = strings.TrimSpace(text)
	if text == "" || !oneOf(text[0], "{[") {
		return false
	}
	var tree any
	if json.Unmarshal([]byte(text), &tree, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) != nil {
		return false
	}
	e.addTree(name, tree)
	return true
}

func (e *entries) addTree(name string, tree any) {
	switch tree := tree.(type) {
	case string:
		e.add(name, tree, true)
	case float64:
		e.add(name, strconv.FormatFloat(tree, 'f', -1, 64), true)
	case []any:
		for _, element := range tree {
			e.addTree(name, element)
		}
	case map[string]any:
		// In {"key": "API_TOKEN", "value": "…"}, one member names the other.
		key, _ := tree["key"].(string)
		label, _ := tree["name"].(string)
		_, isPair := tree["value"]
		for member, child := range tree {
			if member == "value" && credentialName(cmp.Or(key, label)) {
				member = cmp.Or(key, label)
			} else if member == "key" && isPair {
				continue
			}
			e.addTree(member, child)
		}
	}
}

// readXML reports whether text is XML. An element's key or name attribute, or
// the <key> before it in a property list, names its value.
func (e *entries) readXML(text string) bool {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "<") || !strings.HasSuffix(text, ">") {
		return false
	}
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	var name, listKey string
	for {
		token, err := decoder.Token()
		if err != nil {
			return errors.Is(err, io.EOF)
		}
		switch token := token.(type) {
		case xml.StartElement:
			name, listKey = cmp.Or(listKey, token.Name.Local), ""
			for _, attribute := range token.Attr {
				if isWord(attribute.Name.Local, "key name") {
					name = attribute.Value
				}
			}
			for _, attribute := range token.Attr {
				if attribute.Name.Local == "value" {
					e.add(name, attribute.Value, true)
				} else if !isWord(attribute.Name.Local, "key name") {
					e.add(attribute.Name.Local, attribute.Value, true)
				}
			}
		case xml.CharData:
			if name == "key" && strings.Contains(text[:min(len(text), 256)], "plist") {
				listKey = string(token)
			} else {
				e.add(name, string(token), true)
			}
		case xml.EndElement:
			name = ""
		}
	}
}

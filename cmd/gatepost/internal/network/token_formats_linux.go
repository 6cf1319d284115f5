package network

import (
	"encoding/xml"
	"errors"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"gatepost/policy/rules"
)

// namesSecret reports whether the name of a setting suggests that its value is one.
func namesSecret(name string) bool {
	name = strings.ToLower(name)
	words := []string{"token", "pass", "secret", "key", "_auth", "login", "credential", "otp", "httpheaders"}
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
}

// npmLoginHost returns the registry of a line such as //host/path/:_authToken=TOKEN.
func npmLoginHost(line string) (rules.Destination, bool) {
	rest, ok := strings.CutPrefix(line, "//")
	authority, _, _ := strings.Cut(rest, "/")
	if !ok || !strings.Contains(rest, "=") {
		return rules.Destination{}, false
	}
	return destinationOf("https://" + authority)
}

func splitNpmrc(text string, _ *permits) (passages []passage) {
	var main rules.Destination
	scopes := map[rules.Destination][]string{}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		key, value, isSetting := strings.Cut(line, "=")
		key, value = strings.TrimSpace(key), strings.Trim(value, ` "'`)
		registry, isAddress := destinationOf(value)
		if scope, ok := strings.CutSuffix(key, ":registry"); ok {
			scopes[registry] = append(scopes[registry], scope+"/")
		} else if key == "registry" {
			main = registry
		}
		piece := passage{text: line + "\n"}
		host, isLogin := npmLoginHost(line)
		address, _ := url.Parse(value)
		switch {
		case !isSetting || line[0] == '#' || line[0] == ';': // a comment may hold an old token
			continue
		case strings.HasPrefix(value, "${") && strings.HasSuffix(value, "}"): // it only names a variable
		case isLogin:
			piece.registry = host
		case isAddress && address.User != nil:
			address.User = nil
			piece.instead = key + "=" + address.String() + "\n"
			piece.registry = registry
			if !strings.HasSuffix(key, "registry") {
				piece = passage{text: piece.instead}
			}
		case !isAddress && (namesSecret(key) || strings.HasPrefix(key, "//") || strings.Contains(value, "://") && strings.Contains(value, "@")):
			continue
		}
		passages = append(passages, piece)
	}
	for i := range passages {
		piece := &passages[i]
		piece.everywhere, piece.names = piece.registry == main, scopes[piece.registry]
	}
	return passages
}

// splitCargoCredentials keeps the tokens of the registries in Cargo's settings. That of crates.io only publishes.
func splitCargoCredentials(text string, p *permits) (passages []passage) {
	type registries struct {
		Registries map[string]map[string]any `toml:"registries"`
	}
	var credentials, settings registries
	if toml.Unmarshal([]byte(text), &credentials) != nil || toml.Unmarshal([]byte(readSettings(p.View.Dirs.Expand("~/.cargo/config.toml"))), &settings) != nil {
		return nil
	}
	for name, entry := range credentials.Registries {
		index, _ := settings.Registries[name]["index"].(string)
		table, err := toml.Marshal(registries{map[string]map[string]any{name: entry}})
		if hosts := addressesIn(index); len(hosts) == 1 && err == nil {
			own := strings.TrimPrefix(string(table), "[registries]\n")
			passages = append(passages, passage{text: own, registry: hosts[0], names: []string{`"` + name + `"`}})
		}
	}
	return passages
}

// splitNetrc keeps the logins of the user's registries, and none of other hosts.
func splitNetrc(text string, p *permits) (passages []passage) {
	words := strings.Fields(text)
	for i := 0; i+1 < len(words); i++ {
		if words[i] != "machine" {
			continue
		}
		end := i + 2
		for end+1 < len(words) && slices.Contains([]string{"login", "password", "account"}, words[end]) {
			end += 2
		}
		registries := p.registries()
		if at := slices.IndexFunc(registries, func(r rules.Destination) bool { return strings.EqualFold(r.Host, words[i+1]) }); at >= 0 {
			passages = append(passages, passage{text: strings.Join(words[i:end], " ") + "\n", registry: registries[at], everywhere: true})
		}
		i = end - 1
	}
	return passages
}

// splitMavenSettings leaves out comments, secret values, and the servers that are no mirror or repository of the file.
func splitMavenSettings(text string, _ *permits) (passages []passage) {
	const empty = "<settings/>\n"
	type repository struct {
		ID  string `xml:"id"`
		URL string `xml:"url"`
	}
	var settings struct {
		Mirrors      []repository `xml:"mirrors>mirror"`
		Repositories []repository `xml:"profiles>profile>repositories>repository"`
		Plugins      []repository `xml:"profiles>profile>pluginRepositories>pluginRepository"`
	}
	if newXMLDecoder(text).Decode(&settings) != nil {
		return []passage{{text: empty}}
	}
	known := slices.Concat(settings.Mirrors, settings.Repositories, settings.Plugins)
	decoder := newXMLDecoder(text)
	for {
		start := decoder.InputOffset()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return passages
		}
		var piece passage
		shown := true
		switch token := token.(type) {
		case xml.Comment:
			shown = false
		case xml.CharData:
			address, parseErr := url.Parse(strings.TrimSpace(string(token)))
			shown = parseErr != nil || address.User == nil
		case xml.StartElement:
			if token.Name.Local == "server" {
				var server repository
				err = decoder.DecodeElement(&server, &token)
				if at := slices.IndexFunc(known, func(r repository) bool { return r.ID == server.ID }); at >= 0 {
					piece.registry, _ = destinationOf(strings.TrimSpace(known[at].URL))
				}
				piece.everywhere, shown = true, piece.registry.Host != ""
			} else if namesSecret(token.Name.Local) {
				err, shown = decoder.Skip(), false
			}
		}
		if err != nil {
			return []passage{{text: empty}}
		}
		if shown {
			piece.text = text[start:decoder.InputOffset()]
			passages = append(passages, piece)
		}
	}
}

// newXMLDecoder takes a text as it is, whatever encoding it declares.
func newXMLDecoder(text string) *xml.Decoder {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil }
	return decoder
}

package network

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gatepost/policy/rules"
	"gatepost/workspace/file"
)

const maxSettingsFile = 1 << 20

// registryVariables name a registry, or a list of them.
const registryVariables = "GOPROXY GOSUMDB NPM_CONFIG_REGISTRY YARN_REGISTRY YARN_NPM_REGISTRY_SERVER COREPACK_NPM_REGISTRY BUN_CONFIG_REGISTRY " +
	"PIP_INDEX_URL PIP_EXTRA_INDEX_URL UV_INDEX UV_INDEX_URL UV_DEFAULT_INDEX UV_EXTRA_INDEX_URL RUSTUP_DIST_SERVER PUB_HOSTED_URL HEX_MIRROR CONDA_CHANNEL_ALIAS"

// registryFiles are the package managers' settings outside any project, in which every address is a
// registry's or a proxy's. A project's own do not count, since contained code and the agent can write them.
const registryFiles = "~/.npmrc ~/.yarnrc ~/.yarnrc.yml ~/.bunfig.toml ~/.config/pnpm/rc ~/.config/go/env " +
	"/etc/pip.conf ~/.pip/pip.conf ~/.config/pip/pip.conf ~/.config/uv/uv.toml ~/.condarc " +
	"~/.cargo/config.toml ~/.cargo/config ~/.m2/settings.xml ~/.gradle/init.gradle ~/.gradle/init.gradle.kts " +
	"~/.gemrc ~/.bundle/config ~/.nuget/NuGet/NuGet.Config"

// configuredRegistries lists the registries and mirrors that the user has set up, in files or in environ.
func configuredRegistries(dirs file.Dirs, environ []string) (registries []rules.Destination) {
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		name = strings.ToUpper(name)
		ofCargo := strings.HasPrefix(name, "CARGO_REGISTRIES_") && strings.HasSuffix(name, "_INDEX")
		if ofCargo || slices.Contains(strings.Fields(registryVariables), name) {
			registries = append(registries, addressesIn(value)...)
		}
	}
	for name := range strings.FieldsSeq(registryFiles) {
		if text := readSettings(dirs.Expand(name)); text != "" {
			registries = append(registries, registriesIn(filepath.Base(name), text)...)
		}
	}
	return registries
}

// readSettings returns a file's text, which is empty if it cannot be read.
func readSettings(path string) string {
	text, _ := file.ReadText(path, maxSettingsFile)
	return file.UnixLines(file.TrimBOM(text))
}

// registriesIn finds the registries in the settings file with a name.
func registriesIn(name, text string) (registries []rules.Destination) {
	if strings.HasPrefix(text, "<") {
		text = regexp.MustCompile(`(?s)<!--.*?-->|(xmlns[:\w]*|schemaLocation)\s*=\s*"[^"]*"`).ReplaceAllString(text, "")
	}
	if name == "settings.xml" { // its profiles' properties may name any server
		text = strings.Join(regexp.MustCompile(`<url>[^<]*`).FindAllString(text, -1), "\n")
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if host, ok := npmLoginHost(line); ok && name == ".npmrc" {
			registries = append(registries, host)
		}
		// A proxy leads to every host, and the other keys say who the user is.
		key, _, _ := strings.Cut(strings.ToLower(line), "://")
		aboutProxy := strings.Contains(key, "proxy") && !strings.HasPrefix(key, "goproxy")
		comment := strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";") || strings.HasPrefix(line, "//")
		if !comment && !aboutProxy && !strings.HasPrefix(key, "init") {
			line, _, _ = strings.Cut(line, " #")
			registries = append(registries, addressesIn(line)...)
		}
	}
	return registries
}

// addressesIn lists where the http and https URLs in a text lead.
func addressesIn(text string) (found []rules.Destination) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \t\"'<>,|", r) }) {
		before, rest, ok := strings.Cut(word, "://")
		if !ok {
			continue
		}
		authority, _, _ := strings.Cut(rest, "/")
		authority = authority[strings.LastIndexByte(authority, '@')+1:]
		if to, ok := destinationOf(before[max(0, strings.LastIndex(before, "http")):] + "://" + authority); ok {
			found = append(found, to)
		}
	}
	return found
}

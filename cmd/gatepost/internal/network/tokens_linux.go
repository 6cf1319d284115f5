package network

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gatepost/policy/rules"
	"gatepost/workspace/file"
)

const maxProjectFile = 32 << 20

// loginFile is a file in the home that the sandbox hides for its tokens, though a package manager needs it.
type loginFile struct {
	path string // below the home
	// split reads the file's text.
	split func(text string, p *permits) []passage
	// downloads maps the programs that read it to the verbs with which they download. No verbs stands for all.
	downloads map[string]string
	// projectFiles are where a project names the registries that it uses.
	projectFiles string
}

// passage is a piece of a loginFile. What is in no passage is never shown.
type passage struct {
	text string
	// registry is set if the text is its token.
	registry rules.Destination
	// instead is shown while the token is not.
	instead string
	// everywhere is set for the registry of all projects; names are what else a project may call it.
	everywhere bool
	names      []string
}

func loginFiles() []loginFile {
	const installs = "ci install i add update up upgrade fetch dlx"
	return []loginFile{
		{".npmrc", splitNpmrc, map[string]string{"npm": installs, "pnpm": installs, "yarn": installs, "bun": installs},
			"package.json .npmrc package-lock.json yarn.lock pnpm-lock.yaml bun.lock"},
		{".m2/settings.xml", splitMavenSettings, map[string]string{"mvn": "", "mvnw": ""}, "pom.xml"},
		{".cargo/credentials.toml", splitCargoCredentials, map[string]string{"cargo": "fetch build check test run add update"}, "Cargo.toml Cargo.lock"},
		{".netrc", splitNetrc, map[string]string{"pip": "install download", "pip3": "install download", "uv": "sync add install lock", "go": "download tidy get"}, ""},
	}
}

// loginFiles returns what the sandbox sees of the package managers' hidden settings, by real path: all
// but the tokens, and of those the ones that the user has approved. A program reads them as it starts, so the
// user is asked now if the command evidently downloads from a private registry.
func (p *permits) loginFiles() map[string]string {
	files := map[string]string{}
	for _, f := range loginFiles() {
		path := filepath.Join(p.View.Dirs.Home, f.path)
		if !isRegular(path) || !slices.Contains(p.Spec.Hidden, path) || p.Spec.HidesFolderOf(path) {
			continue
		}
		var shown strings.Builder
		for _, piece := range f.split(readSettings(path), p) {
			if piece.registry.Host == "" || p.token(&f, &piece) {
				shown.WriteString(piece.text)
			} else {
				shown.WriteString(piece.instead)
			}
		}
		files[file.RealOr(path)] = shown.String()
	}
	return files
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// token decides whether the sandbox gets a token. That of a public registry
// is mostly for publishing, so only --reach asks for it.
func (p *permits) token(f *loginFile, piece *passage) bool {
	to := piece.registry
	to.Token = true
	private, downloads := !isPublicRegistry(piece.registry), f.isDownloadedBy(p.Line)
	if private && downloads && p.projectUses(f, piece) {
		return p.ask(to, "") == nil
	}
	if p.allowedAlready(to) {
		return true
	}
	// Other commands call a public registry too, to look for updates, and do not fail for that.
	if private || downloads {
		p.withheld = append(p.withheld, piece.registry)
	}
	return false
}

func (f *loginFile) isDownloadedBy(line string) bool {
	words := strings.Fields(line)
	for i, word := range words {
		verbs, known := f.downloads[filepath.Base(word)]
		isVerb := func(later string) bool { return slices.Contains(strings.Fields(verbs), later) }
		if known && (verbs == "" || slices.ContainsFunc(words[i+1:], isVerb)) {
			return true
		}
	}
	return false
}

func (p *permits) projectUses(f *loginFile, piece *passage) bool {
	mentioned := func(text string) bool {
		return strings.Contains(text, piece.registry.Host) || slices.ContainsFunc(piece.names, func(name string) bool { return strings.Contains(text, name) })
	}
	if piece.everywhere || mentioned(p.Line) {
		return true
	}
	dir, _ := os.Getwd() // if it is gone, the project's top is left
	for name := range strings.FieldsSeq(f.projectFiles) {
		for _, in := range slices.Compact([]string{dir, p.View.Top}) {
			if text, _ := file.ReadText(filepath.Join(in, name), maxProjectFile); mentioned(text) {
				return true
			}
		}
	}
	return false
}

package server

import (
	"fmt"
	"path/filepath"
	"slices"

	"go.lsp.dev/uri"

	"gatepost/policy/redact"
	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/file"
	"gatepost/workspace/settings"
)

// displayed prepares one line that does not come from the gate, which prepares its own.
func displayed(text string) string { return display.Visible(redactKnownFormats(text)) }

// redactKnownFormats hides the secrets that can be told by their form alone.
func redactKnownFormats(text string) string {
	var withoutWords *redact.Redactor
	return withoutWords.String(text)
}

// tokenFor stands for exactly what a confirmation showed.
func tokenFor(shown ...string) string { return file.Digest(fmt.Sprintf("%q", shown)) }

// shortName names a file from the root that holds it, or else from the home
// directory. Among several roots, the name starts with the root's own.
func (s *server) shortName(path string) string {
	roots := s.rootList()
	base := ""
	if i := slices.IndexFunc(roots, func(root string) bool { return root != path && file.Within(root, path) }); i >= 0 {
		base = roots[i]
		if len(roots) > 1 {
			base = filepath.Dir(base)
		}
	}
	return displayed(display.Path(path, base, s.opts.Dirs.Home))
}

// fileURI is empty for a source that is no file.
func fileURI(path string) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	return string(uri.File(path))
}

func (s *server) problemItems(problems []settings.Problem) (items []wire.Item) {
	for _, p := range problems {
		where := s.shortName(p.File)
		if p.Line > 0 {
			where += fmt.Sprintf(":%d", p.Line)
		}
		items = append(items, wire.Item{Label: displayed(p.Message), Detail: where, URI: fileURI(p.File), Line: p.Line})
	}
	return items
}

package server

import (
	"fmt"
	"path/filepath"
	"strings"

	"go.lsp.dev/uri"

	"gatepost/policy/redact"
	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/file"
	"gatepost/workspace/settings"
)

// displayed prepares one line that does not come from the gate, which prepares its own.
func displayed(text string) string { return display.Visible((*redact.Redactor)(nil).String(text)) }

// tokenFor stands for exactly what a confirmation showed.
func tokenFor(shown ...string) string { return file.Digest(fmt.Sprintf("%q", shown)) }

// shortName names a file from the nearest of the roots and the home directory.
func (s *server) shortName(path string) string {
	roots := s.rootList()
	for _, root := range roots {
		if root != path && file.Within(root, path) {
			if len(roots) > 1 {
				root = filepath.Dir(root)
			}
			return displayed(strings.TrimLeft(path[len(root):], `/\`))
		}
	}
	if home := s.opts.Dirs.Home; file.Within(home, path) {
		return displayed("~" + path[len(home):])
	}
	return displayed(path)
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

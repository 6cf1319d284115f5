package importer

import (
	"slices"

	"gatepost/workspace/agent"
	"gatepost/workspace/file"
)

var _ = register(&source{name: "copilot", files: copilotFiles, readRestrictions: readCopilotDenials})

func copilotFiles(dirs file.Dirs, root string) []sourceFile {
	return slices.Concat(
		userFiles(agent.Folder("copilot", dirs.Home), "settings.json", "config.json"),
		projectFiles(root, ".github/copilot/settings.json", ".github/copilot/settings.local.json"),
	)
}

// readCopilotDenials reads the denied addresses. Copilot takes denied tools only on its command line.
func readCopilotDenials(r *reader, text string) error {
	var doc struct{ DeniedURLs []string } // also matches denied_urls
	if err := decodeJSON(text, &doc); err != nil {
		return err
	}
	for _, address := range doc.DeniedURLs {
		r.addPattern("webfetch", deny, "*"+address+"*")
	}
	return nil
}

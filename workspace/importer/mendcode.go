package importer

import (
	"path/filepath"
	"slices"

	"gatepost/workspace/agent"
	"gatepost/workspace/file"
)

var _ = register(&source{name: "mendcode", order: 50, files: mendCodeFiles, read: readMendCode})

func mendCodeFiles(dirs file.Dirs, root string) []sourceFile {
	config := agent.FolderFromEnv("XDG_CONFIG_HOME", dirs.Home, ".config")
	return slices.Concat(
		userFiles(filepath.Join(config, "mendcode"), "mendcode.json", "mendcode.jsonc", "permissions.json"),
		userFiles(dirs.Home, ".mendcode/mendd.db", ".mendcode-v2/mendd.db"),
		projectFiles(root, ".mendcode/mendcode.json", ".mendcode/mendcode.jsonc"),
	)
}

// mendCodeSettings are the keys of a first-version file, or of a bundle's sections.
type mendCodeSettings struct {
	tables
	DefaultPermission     string
	PermissionAllow       []string
	SmartSandboxTrust     bool
	Web                   struct{ AllowDomains, BlockDomains []string }
	ProjectConfig         object[tables]
	AdditionalDirectories []string
	TrustedToolDirs       []string
}

func readMendCode(r *reader, text string) error {
	if r.hasExtension(".db") {
		r.drop("run `mendcode config-bundle export FILE`, then `gatepost import mendcode --file FILE`")
		return nil
	}
	var doc struct {
		mendCodeSettings
		Mode     any
		Manifest struct {
			Settings struct {
				Approval, Machine mendCodeSettings
				Withheld          any
			}
		}
	}
	if err := decodeJSON(text, &doc); err != nil {
		return err
	}
	if name, ok := doc.Mode.(string); ok {
		doc.DefaultPermission = name
	}
	bundle := doc.Manifest.Settings
	r.mendCode(doc.mendCodeSettings)
	if r.File != "" {
		r.root = "" // a bundle that the user names is their own, wherever they saved it
	}
	r.mendCode(bundle.Approval)
	r.mendCode(bundle.Machine)
	r.entry = "withheld"
	if bundle.Withheld != nil {
		r.drop("the bundle hides these values")
	}
	return nil
}

func (r *reader) mendCode(s mendCodeSettings) {
	for _, prefix := range s.PermissionAllow {
		r.entry = "permissionAllow " + prefix
		r.list("permissionAllow", true, prefix)
	}
	r.tables(s.tables)
	r.mode("mode", s.DefaultPermission)
	r.entry = "web"
	r.list("web.blockDomains", false, s.Web.BlockDomains...)
	r.list("web.allowDomains", false, s.Web.AllowDomains...)
	r.directories("additionalDirectories", s.AdditionalDirectories)
	if s.SmartSandboxTrust {
		r.sandbox("smartSandboxTrust")
	}
	r.entry = "trustedToolDirs"
	if len(s.TrustedToolDirs) > 0 {
		r.drop("trust a folder with `gatepost trust`")
	}
	own := r.root
	for _, project := range s.ProjectConfig {
		real, err := file.Real(project.key)
		r.entry = "projectConfig." + project.key
		if own != "" || err != nil || !filepath.IsAbs(project.key) {
			r.drop("only your own settings can name a project, by its absolute path")
			continue
		}
		r.root, r.personal = real, true
		r.tables(project.value)
		r.root, r.personal = own, false
	}
}

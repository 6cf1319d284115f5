// Package places knows, by name alone, which files hold credentials and which
// lead to running code. Names match in any letter case.
package places

import (
	"path/filepath"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/wild"
)

// Version changes whenever Secret does, so that stored indexes are rebuilt.
const Version = "1"

// Logins are the credential files and folders in a home directory that no
// general name gives away.
const Logins = ".claude/.credentials.json .claude.json .codex/auth.json .gemini/oauth_creds.json .gemini/mcp-oauth-tokens.json " +
	".gemini/google_accounts.json .copilot/config.json .local/share/opencode/auth.json .local/share/opencode/mcp-auth.json " +
	".config/cursor/auth.json .config/github-copilot .config/gh/hosts.yml .config/gcloud .config/rclone/rclone.conf .azure " +
	".cargo/credentials.toml .gem/credentials .m2/settings.xml .terraform.d/credentials.tfrc.json .password-store library/keychains"

// Stores are the files and folders that hold credentials wherever they are.
const Stores = ".ssh .aws .gnupg .kube .docker .npmrc .netrc _netrc .pypirc .git-credentials .pgpass .secret .secrets " +
	".vault-token .my.cnf .s3cfg .htpasswd .dev.vars"

// Secrecy says whether a path holds credentials.
type Secrecy uint8

// The answers. SecretIfFile is for a name such as "secrets", which a directory
// of source code may also have.
const (
	NotSecret Secrecy = iota
	SecretIfFile
	IsSecret
)

// Normal returns a path in the form that this package matches.
func Normal(path string) string { return strings.ToLower(filepath.ToSlash(path)) }

// Secret judges a Normal path, relative to its root or else absolute.
func Secret(path string) Secrecy {
	if strings.HasPrefix(path, "/") && isLogin(path) {
		return IsSecret
	}
	inSecretDir := false
	for rest := path; ; {
		name, below, isDir := strings.Cut(rest, "/")
		if name != "" && (name[0] == '.' || name[0] == '_') && catalog.Listed(Stores, name) {
			return IsSecret
		} else if !isDir {
			return secretName(name, inSecretDir)
		}
		inSecretDir = inSecretDir || name == "secrets" || name == "credentials" || name == ".env"
		rest = below
	}
}

func isLogin(path string) bool {
	for login := range strings.FieldsSeq(Logins) {
		if at := strings.Index(path, login); at > 0 && path[at-1] == '/' && (at+len(login) == len(path) || path[at+len(login)] == '/') {
			return true
		}
	}
	return wild.MatchAny("/etc/shadow* /etc/gshadow* /etc/ssh/*_key /proc/*/environ /proc/*/mem /run/secrets/*", path)
}

func secretName(name string, inSecretDir bool) Secrecy {
	stem, ending := name, ""
	if dot := strings.LastIndexByte(name, '.'); dot > 0 {
		stem, ending = name[:dot], name[dot+1:]
	}
	switch ending {
	case "pem", "key", "p12", "pfx", "jks", "keystore", "ppk", "kdbx", "tfstate":
		return IsSecret
	case "example", "sample", "template", "tmpl", "dist", "default", "defaults":
		return NotSecret
	case "bak", "old", "orig", "backup", "save", "swp":
		return secretName(stem, inSecretDir)
	case "", "env", "json", "yml", "yaml", "toml", "txt", "ini", "cfg", "conf", "csv", "xml", "properties", "pub":
	default:
		if !strings.HasPrefix(name, ".env.") {
			return NotSecret
		}
	}
	says, excused := nameWords(stem)
	switch {
	case name == ".env" || name == ".env~" || strings.HasPrefix(name, ".env.") || strings.HasPrefix(name, ".env-") && !excused:
		return IsSecret
	case strings.HasPrefix(stem, "id_") && catalog.Listed("rsa dsa ecdsa ed25519 ecdsa_sk ed25519_sk", stem[3:]), name == "kubeconfig", name == "credentials" && inSecretDir:
		return IsSecret
	case excused || ending == "pub":
		return NotSecret
	case ending == "env" || ending == "json" && strings.HasPrefix(stem, "service-account") || ending != "" && (says || inSecretDir):
		return IsSecret
	case says || inSecretDir:
		return SecretIfFile
	}
	return NotSecret
}

// nameWords reports whether a word of a file's name says that it holds secrets,
// and whether another says that it is only about them.
func nameWords(stem string) (says, excused bool) {
	for piece := range strings.FieldsFuncSeq(stem, func(r rune) bool { return r == '-' || r == '_' || r == '.' }) {
		switch piece {
		case "secret", "secrets", "credential", "credentials", "password", "passwords":
			says = true
		case "example", "sample", "template", "schema", "scan", "scanning", "baseline", "reset", "forgot", "policy", "readme", "package", "tsconfig":
			excused = true
		}
	}
	return says, excused
}

// TokenFiles are the files in a home directory whose values are worth redacting.
const TokenFiles = ".aws/credentials .netrc .npmrc .pypirc .git-credentials .pgpass .env .config/gh/hosts.yml .docker/config.json"

// InStore reports whether a directory is, or lies in, a folder of credentials.
func InStore(dir string) bool {
	return strings.Contains(dir, string(filepath.Separator)+".") && Secret(Normal(dir)+"/file.go") == IsSecret
}

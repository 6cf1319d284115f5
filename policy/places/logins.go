package places

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"gatepost/policy/wild"
)

// The files and folders of a home directory that hold credentials, beside Stores
// and those of agents.
const (
	// tokenFiles are text, and their values are worth redacting.
	tokenFiles = ".config/gh/hosts.yml .config/glab-cli/config.yml .config/git/credentials .config/hub " +
		".config/rclone/rclone.conf .config/doctl/config.yaml .config/hcloud/cli.toml .config/containers/auth.json " +
		".config/composer/auth.json .composer/auth.json .config/pypoetry/auth.toml .config/sops/age/keys.txt .config/stripe/config.toml " +
		".config/netlify/config.json .local/share/com.vercel.cli/auth.json .config/.wrangler/config/default.toml .fly/config.yml " +
		".cargo/credentials.toml .cargo/credentials .gem/credentials .local/share/gem/credentials .m2/settings.xml " +
		".terraform.d/credentials.tfrc.json .pulumi/credentials.json .cache/huggingface/token .kaggle/kaggle.json"
	// tokensInStores are such files that are among Stores, or in one of them.
	tokensInStores = ".aws/credentials .aws/config .kube/config .docker/config.json .netrc .npmrc .pypirc .git-credentials .pgpass .env " +
		".my.cnf .vault-token .s3cfg .authinfo .config/gcloud/application_default_credentials.json"
	// otherLogins are folders, and files that are binary or hold much else.
	otherLogins = ".config/gcloud .azure .config/op .cloudflared " +
		".config/configstore/firebase-tools.json .config/argocd/config .config/helm/registry/config.json .doppler .local/share/keyrings " +
		".mozilla/firefox .config/google-chrome .config/chromium .config/BraveSoftware .config/microsoft-edge " +
		"Library/Keychains Library/Cookies"
	// settingsFiles hold credentials for some users; Secret leaves them to their content.
	settingsFiles = ".gradle/gradle.properties .yarnrc.yml .bunfig.toml .bundle/config .config/pip/pip.conf .nuget/NuGet/NuGet.Config " +
		".terraformrc .sentryclirc .databrickscfg .pg_service.conf .boto .dbt/profiles.yml .envrc"
)

func isLogin(path string) bool {
	if strings.Contains(path, "/.") || strings.Contains(path, "/library/") {
		for login := range strings.FieldsSeq(tokenFiles + " " + otherLogins) {
			if passesThrough(path, login) {
				return true
			}
		}
		isAgents := func(login string) bool { return passesThrough(path, login) }
		if slices.ContainsFunc(agentFiles().Tokens, isAgents) || slices.ContainsFunc(agentFiles().Logins, isAgents) {
			return true
		}
	}
	return wild.MatchAny("/etc/shadow* /etc/gshadow* /etc/ssh/*_key /proc/*/environ /proc/*/mem /run/secrets/* /var/run/secrets/*", path)
}

// passesThrough reports whether a Normal path is, or lies in, a relative path in some folder.
func passesThrough(path, relative string) bool {
	relative = strings.ToLower(relative)
	at := strings.Index(path, relative)
	return at > 0 && path[at-1] == '/' && hasFolderPrefix(path[at:], relative)
}

// Login is a place where the user's tools keep credentials. It need not exist.
type Login struct {
	Path string // absolute and logical
	// Moved is set if a variable, and not the home directory, gives the place.
	Moved bool
	// Tokens is set for a text file whose values are worth redacting.
	Tokens bool
	// Settings is set for a file that is secret only if its content is.
	Settings bool
}

// Logins lists the usual places in home, and those to which the process's
// environment moves them. It does not look at the disk.
func Logins(home string) []Login {
	moves := append(agentMoves(home), toolMoves(home)...)
	logins := make([]Login, 0, 128)
	add := func(names iter.Seq[string], kind Login) {
		for name := range names {
			kind.Path, kind.Moved = home+string(filepath.Separator)+filepath.FromSlash(name), false
			logins = append(logins, kind)
			for _, move := range moves {
				path, ok := move.apply(name)
				if ok && path != kind.Path { // two variables' moves can agree
					kind.Path, kind.Moved = path, true
					logins = append(logins, kind)
				}
			}
		}
	}
	add(slices.Values(agentFiles().Tokens), Login{Tokens: true})
	add(strings.FieldsSeq(tokenFiles), Login{Tokens: true})
	add(strings.FieldsSeq(tokensInStores), Login{Tokens: true})
	add(strings.FieldsSeq(settingsFiles), Login{Tokens: true, Settings: true})
	add(slices.Values(agentFiles().Logins), Login{})
	add(strings.FieldsSeq(otherLogins), Login{})
	add(strings.FieldsSeq(Stores), Login{})
	return logins
}

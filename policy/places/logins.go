package places

import (
	"os"
	"path/filepath"
	"strings"

	"gatepost/policy/wild"
	"gatepost/workspace/agent"
)

// The files and folders of a home directory that hold credentials, beside Stores.
const (
	// tokenFiles are text, and their values are worth redacting.
	tokenFiles = ".claude/.credentials.json .codex/auth.json .codex/.credentials.json .codex/.env .gemini/oauth_creds.json .gemini/.env " +
		".gemini/mcp-oauth-tokens.json .copilot/config.json .local/share/opencode/auth.json .local/share/opencode/mcp-auth.json " +
		".config/cursor/auth.json .config/gh/hosts.yml .config/glab-cli/config.yml .config/git/credentials .config/hub " +
		".config/rclone/rclone.conf .config/doctl/config.yaml .config/hcloud/cli.toml .config/containers/auth.json " +
		".config/composer/auth.json .composer/auth.json .config/pypoetry/auth.toml .config/sops/age/keys.txt .config/stripe/config.toml " +
		".config/netlify/config.json .local/share/com.vercel.cli/auth.json .config/.wrangler/config/default.toml .fly/config.yml " +
		".cargo/credentials.toml .cargo/credentials .gem/credentials .local/share/gem/credentials .m2/settings.xml " +
		".terraform.d/credentials.tfrc.json .pulumi/credentials.json .cache/huggingface/token .kaggle/kaggle.json"
	// tokensInStores are such files that are among Stores, or in one of them.
	tokensInStores = ".aws/credentials .aws/config .kube/config .docker/config.json .netrc .npmrc .pypirc .git-credentials .pgpass .env " +
		".my.cnf .vault-token .s3cfg .authinfo .config/gcloud/application_default_credentials.json"
	// otherLogins are folders, and files that are binary or hold much else.
	otherLogins = ".claude.json .gemini/google_accounts.json .config/github-copilot .config/gcloud .azure .config/op .cloudflared " +
		".config/configstore/firebase-tools.json .config/argocd/config .config/helm/registry/config.json .doppler .local/share/keyrings " +
		".mozilla/firefox .config/google-chrome .config/chromium .config/BraveSoftware .config/microsoft-edge " +
		"Library/Keychains Library/Cookies"
	// settingsFiles hold credentials for some users; Secret leaves them to their content.
	settingsFiles = ".gradle/gradle.properties .yarnrc.yml .bunfig.toml .bundle/config .config/pip/pip.conf .nuget/NuGet/NuGet.Config " +
		".terraformrc .sentryclirc .databrickscfg .pg_service.conf .boto .dbt/profiles.yml .envrc"
)

// movingVariables name another place for a file or folder of the home directory.
// Those of agents are in package agent.
const movingVariables = ".config=XDG_CONFIG_HOME .local/share=XDG_DATA_HOME .cache=XDG_CACHE_HOME " +
	".cargo=CARGO_HOME .gradle=GRADLE_USER_HOME .gnupg=GNUPGHOME .azure=AZURE_CONFIG_DIR .password-store=PASSWORD_STORE_DIR " +
	".composer=COMPOSER_HOME .pulumi=PULUMI_HOME .kaggle=KAGGLE_CONFIG_DIR .cache/huggingface=HF_HOME " +
	".config/gh=GH_CONFIG_DIR .config/glab-cli=GLAB_CONFIG_DIR .config/gcloud=CLOUDSDK_CONFIG .docker=DOCKER_CONFIG " +
	".kube/config=KUBECONFIG .aws/credentials=AWS_SHARED_CREDENTIALS_FILE .netrc=NETRC .pgpass=PGPASSFILE " +
	".npmrc=NPM_CONFIG_USERCONFIG .npmrc=npm_config_userconfig .config/rclone/rclone.conf=RCLONE_CONFIG " +
	".config/sops/age/keys.txt=SOPS_AGE_KEY_FILE .config/containers/auth.json=REGISTRY_AUTH_FILE " +
	".config/gcloud/application_default_credentials.json=GOOGLE_APPLICATION_CREDENTIALS"

func isLogin(path string) bool {
	if strings.Contains(path, "/.") || strings.Contains(path, "/library/") {
		for login := range strings.FieldsSeq(tokenFiles + " " + otherLogins) {
			if at := strings.Index(path, strings.ToLower(login)); at > 0 && path[at-1] == '/' && (at+len(login) == len(path) || path[at+len(login)] == '/') {
				return true
			}
		}
	}
	return wild.MatchAny("/etc/shadow* /etc/gshadow* /etc/ssh/*_key /proc/*/environ /proc/*/mem /run/secrets/* /var/run/secrets/*", path)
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
	moves := movesOf(home)
	logins := make([]Login, 0, 128)
	add := func(names string, kind Login) {
		for name := range strings.FieldsSeq(names) {
			usual := home + string(filepath.Separator) + filepath.FromSlash(name)
			kind.Path, kind.Moved = usual, false
			logins = append(logins, kind)
			for _, move := range moves {
				if rest, ok := strings.CutPrefix(name, move.from); ok && (rest == "" || rest[0] == '/') {
					kind.Path, kind.Moved = filepath.Join(move.to, rest), true
					logins = append(logins, kind)
				}
			}
		}
	}
	add(tokenFiles, Login{Tokens: true})
	add(tokensInStores, Login{Tokens: true})
	add(settingsFiles, Login{Tokens: true, Settings: true})
	add(otherLogins, Login{})
	add(Stores, Login{})
	return logins
}

// move says that what is usually at from, below the home directory, is at the absolute path to.
type move struct{ from, to string }

func movesOf(home string) (moves []move) {
	add := func(from, to string) {
		// KUBECONFIG=/dev/null and the like switch a file off.
		if filepath.IsAbs(to) && !strings.HasPrefix(to, "/dev/") && filepath.Clean(to) != filepath.Join(home, from) {
			moves = append(moves, move{from, filepath.Clean(to)})
		}
	}
	for _, name := range [...]string{"claude", "codex", "gemini", "copilot"} {
		add("."+name, agent.Folder(name, home))
	}
	add(".claude.json", filepath.Join(agent.FolderFromEnv("CLAUDE_CONFIG_DIR", home), ".claude.json"))
	for pair := range strings.FieldsSeq(movingVariables) {
		from, variable, _ := strings.Cut(pair, "=")
		for _, to := range filepath.SplitList(os.Getenv(variable)) {
			add(from, to)
		}
	}
	return moves
}

package places

import (
	"os"
	"path/filepath"
	"strings"

	"gatepost/workspace/agent"
)

// movingVariables name another place for a file or folder of the home directory.
// Those of agents are in package agent.
const movingVariables = ".config=XDG_CONFIG_HOME .local/share=XDG_DATA_HOME .cache=XDG_CACHE_HOME " +
	"AppData/Roaming=APPDATA AppData/Local=LOCALAPPDATA .cargo=CARGO_HOME .gradle=GRADLE_USER_HOME .gnupg=GNUPGHOME .azure=AZURE_CONFIG_DIR .password-store=PASSWORD_STORE_DIR " +
	".composer=COMPOSER_HOME .pulumi=PULUMI_HOME .kaggle=KAGGLE_CONFIG_DIR .cache/huggingface=HF_HOME " +
	".config/gh=GH_CONFIG_DIR .config/glab-cli=GLAB_CONFIG_DIR .config/gcloud=CLOUDSDK_CONFIG .docker=DOCKER_CONFIG " +
	".kube/config=KUBECONFIG .aws/credentials=AWS_SHARED_CREDENTIALS_FILE .netrc=NETRC .pgpass=PGPASSFILE " +
	".npmrc=NPM_CONFIG_USERCONFIG .npmrc=npm_config_userconfig .config/rclone/rclone.conf=RCLONE_CONFIG " +
	".config/sops/age/keys.txt=SOPS_AGE_KEY_FILE .config/containers/auth.json=REGISTRY_AUTH_FILE " +
	".config/gcloud/application_default_credentials.json=GOOGLE_APPLICATION_CREDENTIALS"

// move says that what is usually at from, below the home directory, is at the absolute path to.
type move struct{ from, to string }

// apply returns where the move puts a path that is relative to the home directory, if it moves it.
func (m move) apply(usual string) (string, bool) {
	if !hasFolderPrefix(usual, m.from) {
		return "", false
	}
	return filepath.Join(m.to, usual[len(m.from):]), true
}

// agentMoves lists the agents' folders that the environment moves.
func agentMoves(home string) (moves []move) {
	for _, d := range agent.All() {
		for _, folder := range d.Folders {
			moves = appendMove(moves, home, folder.Usual, folder.Moved(home))
		}
	}
	return moves
}

// toolMoves lists what movingVariables move.
func toolMoves(home string) (moves []move) {
	for pair := range strings.FieldsSeq(movingVariables) {
		from, variable, _ := strings.Cut(pair, "=")
		for _, to := range filepath.SplitList(os.Getenv(variable)) {
			moves = appendMove(moves, home, from, to)
		}
	}
	return moves
}

// appendMove leaves out a move to the usual place, and one such as KUBECONFIG=/dev/null, which switches a file off.
func appendMove(moves []move, home, from, to string) []move {
	if !filepath.IsAbs(to) || strings.HasPrefix(to, "/dev/") || filepath.Clean(to) == filepath.Join(home, from) {
		return moves
	}
	return append(moves, move{from, filepath.Clean(to)})
}

package places

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/wild"
)

// agentFolders hold the settings of coding agents, and the worktrees that they make.
const agentFolders = ".claude .codex .gemini .copilot .cursor .opencode .agents .mendcode .packetcode .vixl .windsurf .continue .kiro .roo"

// runsCode lists the other names, at any depth, whose content something runs unasked.
const runsCode = ".vscode .idea .zed .devcontainer .devcontainer.json .mcp.json .envrc .nvim.lua .nvimrc .exrc .lazy.lua .dir-locals.el " +
	".husky .githooks .git-hooks .lefthook lefthook.yml lefthook.yaml lefthook-local.yml .lefthook.yml .pre-commit-config.yaml " +
	".gitlab-ci.yml .circleci .buildkite .travis.yml .drone.yml .woodpecker jenkinsfile azure-pipelines.yml bitbucket-pipelines.yml " +
	".aider.conf.yml .npmrc pyvenv.cfg .bashrc .bash_profile .profile .zshrc .zshenv .zprofile"

// runsCodeBelow lists those that are named with their folder.
const runsCodeBelow = ".github/workflows .github/actions .forgejo/workflows .gitea/workflows node_modules/.bin vendor/bin"

// HookFiles can register or switch off an agent's hooks, or set Gatepost's policy.
const HookFiles = ".gatepost opencode.json opencode.jsonc .claude/settings.json .claude/settings.local.json .claude/plugins " +
	".codex/hooks.json .codex/config.toml .gemini/settings.json .gemini/policies .gemini/extensions .gemini/trustedfolders.json " +
	".github/hooks .github/copilot .copilot/hooks .copilot/config.json .copilot/settings.json .cursor/hooks.json " +
	".opencode/plugin .opencode/plugins .config/opencode .vscode/settings.json " +
	"etc/claude-code etc/codex etc/gemini-cli etc/cursor"

// ReadOnlyInSandbox is what a sandboxed command must not change in a root.
const ReadOnlyInSandbox = ".gatepost .claude .codex .gemini .cursor .opencode .vscode .github/hooks .github/copilot .mcp.json opencode.json opencode.jsonc .envrc"

// Protected judges a write to a Normal path, relative to its root or else
// absolute. The kind is empty for an ordinary file. hooks is set for HookFiles
// and, when the whole of a folder is replaced or removed, for their folders.
func Protected(path string, whole bool) (kind effect.Kind, hooks bool) {
	parent := ""
	for rest := path; rest != ""; {
		name, below, _ := strings.Cut(rest, "/")
		pair := name
		if parent != "" {
			pair = path[len(path)-len(rest)-len(parent)-1 : len(path)-len(rest)+len(name)]
		}
		isAgents := name != "" && name[0] == '.' && catalog.Listed(agentFolders, name)
		switch {
		case name == ".git" || name == ".gitconfig" || name == ".gitmodules" || pair == ".config/git":
			kind = effect.GitInternals
		case isAgents && (below == "worktrees" || strings.HasPrefix(below, "worktrees/")):
			name, below = "", strings.TrimPrefix(below[len("worktrees"):], "/")
		case catalog.Listed(HookFiles, name) || catalog.Listed(HookFiles, pair),
			whole && below == "" && strings.HasPrefix(name, ".") && strings.Contains(" "+HookFiles, " "+name+"/"):
			return effect.AgentConfig, true
		case kind == "" && (isAgents || catalog.Listed(runsCode, name) || catalog.Listed(runsCodeBelow, pair) || strings.HasSuffix(name, ".code-workspace")):
			kind = effect.AgentConfig
		}
		parent, rest = name, below
	}
	return kind, false
}

// AgentReadable reports whether a Normal path, relative to the home directory,
// is among agents' installed skills, plugins, plans and saved tool output.
func AgentReadable(path string) bool {
	return AgentPlan(path) || wild.MatchAny(".claude/skills/* .claude/plugins/* .claude/commands/* .claude/agents/* .claude/plans/* "+
		".claude/projects/*/tool-results/* .codex/skills/* .codex/plugins/* .agents/skills/* .gemini/skills/* .gemini/extensions/* "+
		".gemini/tmp/*/tool-outputs/* .copilot/skills/* .copilot/installed-plugins/* .cursor/skills/* .cursor/plugins/* .cursor/plans/* "+
		".config/opencode/skill/* .config/opencode/skills/* .local/share/opencode/tool-output/*", path+"/")
}

// AgentPlan reports whether a Normal path, relative to the home directory or a
// root, is a plan or a sub-agent's note that an agent keeps for itself.
func AgentPlan(path string) bool {
	return strings.HasSuffix(path, ".md") && wild.MatchAny(".claude/plans/* .cursor/plans/* .opencode/plans/* .gemini/tmp/*/plans/* "+
		".claude/agent-memory/* .claude/agent-memory-local/* "+
		".copilot/session-state/*/plan.md .local/share/opencode/plans/*", path) && strings.Count(path, "/.") == 0
}

// AgentMemory reports whether a Normal path, relative to the home directory, is
// at or below the folder in which Claude Code keeps its notes on one of the projects.
func AgentMemory(path string, projects []string) bool {
	rest, ok := strings.CutPrefix(path, ".claude/projects/")
	folder, below, _ := strings.Cut(rest, "/")
	if !ok || !strings.HasPrefix(below+"/", "memory/") || strings.Contains(rest, "/.") {
		return false
	}
	return slices.ContainsFunc(projects, func(project string) bool { return project != "" && namesProject(folder, project) })
}

// namesProject reports whether folder is Claude Code's name for a project: its
// path with a dash for each UTF-16 unit that is no ASCII letter or digit. A long
// one is cut, and ends in a hash.
func namesProject(folder, project string) bool {
	const longest = 200
	var name []byte
	for _, unit := range utf16.Encode([]rune(project)) {
		if unit > unicode.MaxASCII || !unicode.IsLetter(rune(unit)) && !unicode.IsDigit(rune(unit)) {
			unit = '-'
		}
		name = append(name, byte(unicode.ToLower(rune(unit))))
	}
	if len(name) > longest {
		return strings.HasPrefix(folder, string(name[:longest])+"-")
	}
	return folder == string(name)
}

// DependencySource reports whether a Normal path, relative to the home
// directory or else absolute, is in a cache of downloaded source code.
func DependencySource(path string) bool {
	return wild.MatchAny("go/pkg/mod/* .cargo/registry/* .cargo/git/checkouts/* .rustup/toolchains/* .m2/repository/* .gradle/caches/* "+
		".nuget/packages/* .pub-cache/hosted/* .bun/install/cache/* .cache/deno/* .cache/uv/* .hex/packages/* .gem/ruby/* "+
		"*/lib/python*/site-packages/* /usr/lib/python*/* /usr/local/go/src/* /usr/include/*", path+"/")
}

// System reports whether wiping a Normal absolute path would wreck the machine.
func System(path string) bool {
	return catalog.Listed("/ /bin /boot /dev /etc /home /lib /lib32 /lib64 /opt /proc /root /sbin /srv /sys /usr /var "+
		"/usr/bin /usr/lib /usr/sbin /usr/local /usr/share /var/lib /applications /library /system /users /volumes /private /private/etc /private/var", path) ||
		len(path) == 3 && path[1:] == ":/" || len(path) > 2 && catalog.Listed(":/windows :/users", path[1:])
}

// Disk reports whether a Normal absolute path is a disk device.
func Disk(path string) bool {
	name, ok := strings.CutPrefix(path, "/dev/")
	return ok && wild.MatchAny("sd* hd* vd* xvd* nvme* mmcblk* disk* rdisk* mapper/* md* dm-* loop* mem kmem", name)
}

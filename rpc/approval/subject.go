package approval

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gatepost/policy"
	"gatepost/policy/effect"
	"gatepost/workspace/display"
	"gatepost/workspace/patch"
)

// PatchedFiles names the files of a patch, those below base relative to it. It
// returns the patch itself if that cannot be read. The result is not yet escaped.
func PatchedFiles(text, base string) string {
	files, err := patch.Parse(text)
	if err != nil || len(files) == 0 {
		return text
	}
	var names []string
	for _, f := range files {
		names = append(names, display.Path(cmp.Or(f.New, f.Old), base, ""))
	}
	return strings.Join(names, ", ")
}

// PlaceName names a checkout by its folder, and a worktree also by the project whose root is given.
func PlaceName(root, top string) string {
	project, worktree := filepath.Base(root), filepath.Base(top)
	if root == top || root == "" {
		return worktree
	}
	if worktree == project { // some agents keep each worktree in a folder of its own
		worktree = filepath.Base(filepath.Dir(top))
	}
	return project + "'s worktree " + worktree
}

// byHarm puts the worst finding first. Of equal risks, destroying is the worst
// and only reaching out the mildest.
func byHarm(x, y policy.Finding) int {
	weight := func(kind effect.Kind) int {
		switch kind {
		case effect.Destructive:
			return 2
		case effect.Network, effect.OutsideProject:
			return 0
		default:
			return 1
		}
	}
	return cmp.Or(y.Risk.Rank()-x.Risk.Rank(), weight(y.Kind)-weight(x.Kind))
}

// worstReason is the reason of the first of asks, and counts the other parts of
// the call that ask. A reason that is no finding's own is kept in its place.
func worstReason(decided string, asks []policy.Finding) string {
	reason := decided
	if slices.ContainsFunc(asks, func(f policy.Finding) bool { return f.Reason == decided }) {
		reason = asks[0].Reason
	}
	parts := map[string]bool{}
	for _, f := range asks {
		parts[cmp.Or(f.Part, f.Reason)] = true
	}
	if len(parts) > 1 {
		reason = fmt.Sprintf("%s (and %d more).", strings.TrimSuffix(reason, "."), len(parts)-1)
	}
	return reason
}

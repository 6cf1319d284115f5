package preview

import (
	"context"
	"slices"
	"strings"
)

// Touched returns those of files, named from the top of the repository, to
// which git would show a change. command is diff, show or log, with the
// revisions that select the commits. It reports false when git cannot tell.
func Touched(ctx context.Context, top string, command, files []string) ([]string, bool) {
	g := openGit(ctx, top)
	if g == nil {
		return nil, false
	}
	args := []string{"--literal-pathspecs", "-c", "diff.autoRefreshIndex=false", command[0], "--name-only", "-z", "--no-renames", "--no-ext-diff", "--no-textconv"}
	if command[0] != "diff" {
		args = append(args, "--format=", "--no-show-signature", "--full-history", "--sparse", "--no-follow")
	}
	records, err := runSystem(ctx, top, 0, "git", slices.Concat(g.options, args, command[1:], []string{"--"}, files)...)
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return !slices.ContainsFunc(records, func(record string) bool { return strings.TrimLeft(record, "\n") == file })
	}), err == nil
}

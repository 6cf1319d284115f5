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

// NamesMissingCommit reports whether one of some revisions or ranges names a commit that
// the repository certainly lacks, so that git would stop with an error and show nothing.
func NamesMissingCommit(ctx context.Context, top string, revisions []string) bool {
	g := openGit(ctx, top)
	if g == nil {
		return false
	}
	// A partial clone fetches what it lacks.
	keys, ok := g.run(0, "config", "--list", "--name-only", "-z")
	if !ok || slices.ContainsFunc(keys, func(key string) bool { return strings.HasSuffix(key, ".promisor") || key == "extensions.partialclone" }) {
		return false
	}
	var names strings.Builder
	for _, revision := range revisions {
		for name := range strings.SplitSeq(strings.ReplaceAll(revision, "...", ".."), "..") {
			if name != "" && name[0] != '-' && !strings.ContainsAny(revision, "^@:{ \t\r\n") {
				names.WriteString(name + "\n")
			}
		}
	}
	lines, err := runSystemOn(ctx, strings.NewReader(names.String()), top, '\n', "git", slices.Concat(g.options, []string{"cat-file", "--batch-check"})...)
	return err == nil && slices.ContainsFunc(lines, func(line string) bool { return strings.HasSuffix(line, " missing") })
}

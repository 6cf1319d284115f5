package preview

import (
	"context"
	"slices"
	"strings"
)

// Committed reports whether a text file in the last commit of the repository at
// top holds text, which is one line. Before the first commit it searches what is
// staged. The files in except, named from top, do not count. It is false when git cannot tell.
func Committed(ctx context.Context, top, text string, except []string) bool {
	g := openGit(ctx, top)
	if g == nil || text == "" || strings.ContainsAny(text, "\n\x00") {
		return false
	}
	source := "--cached"
	if head := g.commit("HEAD"); head != "" {
		// The caller goes by the index, and so cannot name the files that have left it.
		gone, ok := g.run(0, "diff-index", "--cached", "--name-only", "-z", "--no-renames", "--diff-filter=D", head)
		if !ok || g.partial {
			return false
		}
		source = head
		except = slices.Concat(except, gone)
	}
	// The text may be a secret, which other users could see among the arguments.
	args := slices.Concat(g.options, []string{"grep", "--quiet", "--fixed-strings", "-I", "--no-textconv", "--no-recurse-submodules", "-f", "-", source, "--", "."})
	for _, name := range except {
		args = append(args, ":(exclude,literal)"+name)
	}
	_, err := runSystemOn(ctx, strings.NewReader(text+"\n"), top, 0, "git", args...)
	return err == nil
}

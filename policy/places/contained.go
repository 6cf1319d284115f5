package places

import (
	"slices"
	"strings"
)

// ContainedReadOnly lists what contained code must not change in a folder of the project: the
// names that Protected knows, but for .git and those that installing dependencies writes.
func ContainedReadOnly() []string {
	names := slices.Concat(SandboxReadOnly(), agentFiles().Config, HookPaths(), strings.Fields(runsCode+" "+runsCodeBelow+" .gitmodules Jenkinsfile"))
	names = slices.DeleteFunc(names, func(name string) bool {
		return name == "pyvenv.cfg" || strings.HasSuffix(name, "/bin") || strings.HasSuffix(name, "/.bin") || strings.HasPrefix(name, "etc/")
	})
	slices.Sort(names)
	names = slices.Compact(names)
	isCovered := func(name string) bool {
		folder, _, nested := strings.Cut(name, "/")
		return nested && slices.Contains(names, folder)
	}
	return slices.DeleteFunc(slices.Clone(names), isCovered)
}

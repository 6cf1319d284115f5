package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"gatepost/workspace/file"
)

// Scratch returns the temporary directories, except any that holds the
// home directory or a project.
func Scratch(dirs file.Dirs, projects []string) (scratch []string) {
	userHome, _ := file.Real(dirs.Home)
	for _, dir := range []string{dirs.Temp, "/tmp"} {
		real, err := file.Real(dir)
		inside := func(path string) bool { return file.Within(real, path) }
		if err == nil && !inside(userHome) && !slices.ContainsFunc(projects, inside) {
			scratch = append(scratch, dir)
		}
	}
	return scratch
}

// Caches returns the build caches. Where the project at top cannot be built
// without a cache that is missing, it makes the directory, as the tool would.
func Caches(dirs file.Dirs, top string) (caches []string) {
	at := func(names ...string) string { return filepath.Join(append([]string{dirs.Home}, names...)...) }
	// A variable may move a cache, but cannot open up the home directory.
	moved := func(variable, usual string) string {
		if dir := filepath.Clean(os.Getenv(variable)); filepath.IsAbs(dir) && !file.Within(dir, dirs.Home) {
			return dir
		}
		return usual
	}
	base, err := os.UserCacheDir()
	if err != nil {
		base = at(".cache")
	}
	gopath := cmp.Or(append(filepath.SplitList(os.Getenv("GOPATH")), at("go"))...)
	cargo, gradle := moved("CARGO_HOME", at(".cargo")), moved("GRADLE_USER_HOME", at(".gradle"))
	for _, cache := range []struct{ dir, neededBy string }{
		{moved("GOCACHE", filepath.Join(base, "go-build")), "go.mod"},
		{moved("GOMODCACHE", filepath.Join(gopath, "pkg", "mod")), "go.sum"},
		{filepath.Join(gopath, "pkg", "sumdb"), "go.sum"},
		{moved("npm_config_cache", at(".npm")), "package.json"},
		{filepath.Join(cargo, "registry"), "Cargo.toml"},
		{filepath.Join(cargo, "git"), ""},
		{moved("UV_CACHE_DIR", filepath.Join(base, "uv")), "uv.lock"},
		{at(".m2", "repository"), "pom.xml"},
		{filepath.Join(gradle, "caches"), ""},
		{filepath.Join(gradle, "daemon"), ""},
		{filepath.Join(gradle, "native"), ""},
		{filepath.Join(gradle, "wrapper"), ""},
		{at(".nuget", "packages"), ""},
		{at(".bun", "install", "cache"), ""},
		{at(".yarn", "berry", "cache"), ""},
		{at(".local", "share", "pnpm", "store"), ""},
	} {
		if cache.neededBy != "" && exists(filepath.Join(top, cache.neededBy)) {
			_ = os.MkdirAll(cache.dir, 0o755) // the tool reports a cache that it cannot use
		}
		caches = append(caches, cache.dir)
	}
	for _, name := range []string{"pip", "pypoetry", "yarn", "pnpm", "node-gyp", "deno", "ccache", "sccache", "zig", "golangci-lint", "staticcheck", "composer"} {
		caches = append(caches, filepath.Join(base, name))
	}
	return slices.DeleteFunc(caches, func(dir string) bool { return !exists(dir) })
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

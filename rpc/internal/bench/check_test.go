package bench

import (
	"testing"

	"gatepost/workspace/fixture"
)

// BenchmarkCheck times whole `gatepost check` processes.
func BenchmarkCheck(b *testing.B) {
	const aim = 3
	empty, w := emptyProgram(b), project(b, 0)
	check := func(w *fixture.World, want string, args ...string) trial {
		return prints(w, want, fixture.Binary(b), append([]string{"check"}, args...)...)
	}
	const allowed = `"decision":"allow"`
	run(b, w.Command(fixture.Binary(b), "status"), "") // leaves the probe's result, as install does
	compare(b, "one program", aim, empty, check(w, allowed, "--json", "ls -la"))
	compare(b, "a typical line", aim, empty, check(w, allowed, "--json", typical))
	compare(b, "a package script", aim, empty, check(w, allowed, "--json", "npm run lint"))
	compare(b, "a delete, explained", aim, empty, check(w, "destructive", "git status && rm -rf src"))
	b.Run("50000 files", func(b *testing.B) {
		small := floor{"small project", check(w, allowed, "--json", typical)}
		large := project(b, 50_000)
		run(b, large.Command(fixture.Binary(b), "status"), "")
		compare(b, "a typical line", 2, small, check(large, allowed, "--json", typical))
	})
}

//go:build unix

package display_test

import (
	"testing"

	"gatepost/workspace/display"
)

func TestPath(t *testing.T) {
	const base, home = "/home/ann/shop", "/home/ann"
	for _, c := range []struct{ path, base, home, want string }{
		{"/home/ann/shop/src/a.go", base, home, "src/a.go"},
		{"/home/ann/shop", base, home, "~/shop"},
		{"/home/ann/shopping/a", base, home, "~/shopping/a"},
		{"/home/ann/shop/~/.ssh", base, home, "~/shop/~/.ssh"},
		{"/home/ann/shop/../../../etc", base, home, "/home/ann/shop/../../../etc"},
		{"/home/ann", base, home, "/home/ann"},
		{"/home/anna/a", base, home, "/home/anna/a"},
		{"/home/ann/shop/a", "", home, "~/shop/a"},
		{"/home/ann/a", base, "", "/home/ann/a"},
	} {
		if got := display.Path(c.path, c.base, c.home); got != c.want {
			t.Errorf("Path(%q, %q, %q) = %q, want %q", c.path, c.base, c.home, got, c.want)
		}
	}
}

package catalog_test

import (
	"testing"

	"gatepost/workspace/fixture"
)

// TestRunnersFollowPackageScripts covers what examples cannot, as their project has no packages.
func TestRunnersFollowPackageScripts(t *testing.T) {
	w := fixture.New(t)
	w.Write("package.json", `{"name": "root", "workspaces": ["packages/*"]}`)
	w.Write("packages/web/package.json", `{"name": "web", "scripts": {"lint": "eslint .", "test": "vitest run"}}`)
	w.Write("packages/api/package.json", `{"name": "api", "scripts": {"lint": "eslint .", "test": "curl https://example.com"}}`)
	expect(t, w, []string{
		"turbo run lint", "turbo test --filter=web", "lerna run lint", "yarn workspaces foreach -A run lint", "yarn workspaces run lint", "bun --filter web test",
	}, []string{
		"turbo run lint test", "turbo test --filter=api", "lerna run test", "yarn workspaces foreach -A run test", "yarn workspaces run test", "bun --filter api test",
	})
}

func TestVariablesAreHarmlessOnlyWithTheirValues(t *testing.T) {
	expect(t, fixture.New(t), []string{
		"ASAN_OPTIONS=detect_leaks=0 ctest", "CFLAGS='-O2 -g' cmake --build build", "RUSTFLAGS='-C target-cpu=native' cargo build",
		"JAVA_TOOL_OPTIONS=-Dfile.encoding=UTF-8 mvn test", "QT_QPA_PLATFORM=offscreen pytest", "NEXT_PUBLIC_URL=x next build",
	}, []string{
		"ASAN_OPTIONS=detect_leaks=0:external_symbolizer_path=x ctest", "CFLAGS='-O2 -fplugin=x.so' cmake --build build", "RUSTFLAGS='-C linker=x' cargo build",
		"JAVA_TOOL_OPTIONS=-javaagent:x.jar mvn test", "QT_QPA_PLATFORM=vnc pytest",
	})
}

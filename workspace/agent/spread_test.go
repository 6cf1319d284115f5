package agent_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gatepost/workspace/agent"
)

// maxFilesNamingAnAgent leaves room for a descriptor, an adapter, a reader each
// for import and replay, and one more.
const maxFilesNamingAnAgent = 5

// sourceWords returns the words of each Go and JavaScript file that is no test, by path.
func sourceWords(t *testing.T) map[string][]string {
	word := regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	acronymEnd := regexp.MustCompile(`([A-Z])([A-Z][a-z])`)
	// An editor's folder and a position in a text are no agents.
	otherMeanings := regexp.MustCompile(`\.vscode\b|(^|[^."/])\bcursor\b|\w\.cursor\b`)
	source := os.DirFS(filepath.Join("..", ".."))
	words := map[string][]string{}
	err := fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := entry.Name()
		if entry.IsDir() && slices.Contains([]string{".git", "node_modules", "testdata", "dist", "out"}, name) {
			return fs.SkipDir
		}
		if ending := filepath.Ext(name); entry.IsDir() || ending != ".go" && ending != ".js" || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		data, err := fs.ReadFile(source, path)
		text := otherMeanings.ReplaceAllString(string(data), " ")
		for _, found := range word.FindAllString(acronymEnd.ReplaceAllString(text, "$1 $2"), -1) {
			words[path] = append(words[path], strings.ToLower(found))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return words
}

// mentions reports whether name is one of the words, or two of them in a row.
func mentions(words []string, name string) bool {
	for i, word := range words {
		if rest, ok := strings.CutPrefix(name, word); ok && (rest == "" || i+1 < len(words) && words[i+1] == rest) {
			return true
		}
	}
	return false
}

func TestFewFilesNameAnAgent(t *testing.T) {
	sources := sourceWords(t)
	for _, name := range agent.Names() {
		if name == agent.Claude { // other agents copy its formats
			continue
		}
		var paths []string
		for path, words := range sources {
			if mentions(words, name) {
				paths = append(paths, path)
			}
		}
		slices.Sort(paths)
		if len(paths) == 0 || len(paths) > maxFilesNamingAnAgent {
			t.Errorf("%d files name %s, want 1 to %d; put what the others need into its descriptor:\n%s",
				len(paths), name, maxFilesNamingAnAgent, strings.Join(paths, "\n"))
		}
	}
}

package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestImportsRunOneWay(t *testing.T) {
	mayImport := map[string][]string{
		"cmd":       {"cmd", "editors", "rpc", "policy", "workspace"},
		"editors":   {"editors", "rpc", "workspace"},
		"rpc":       {"rpc", "policy", "workspace", "watch"},
		"policy":    {"policy", "workspace"},
		"workspace": {"workspace"},
		"watch":     {"workspace"},
	}
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "gatepost/...").Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(out)) {
		names := strings.Fields(line)
		allowed, known := mayImport[strings.Split(names[0], "/")[1]]
		if !known {
			t.Errorf("%s is in no layer", names[0])
		}
		for _, name := range names[1:] {
			if path := strings.Split(name, "/"); path[0] == "gatepost" && !slices.Contains(allowed, path[1]) {
				t.Errorf("%s must not import %s", names[0], name)
			}
		}
	}
}

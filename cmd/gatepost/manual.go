//go:build manual

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

// With the tag, the program only writes its man pages and completion scripts:
//
//	go run -tags manual ./cmd/gatepost DIR
func init() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "name the directory to write to")
		os.Exit(2)
	} else if err := writeManual(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func writeManual(dir string) error {
	man, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	root := rootCommand()
	root.DisableAutoGenTag = true
	root.InitDefaultVersionFlag()
	root.InitDefaultCompletionCmd()
	escapeUsage(root)
	script := filepath.Join(completions, root.Name())
	return errors.Join(
		os.MkdirAll(man, 0o755),
		os.MkdirAll(completions, 0o755),
		root.GenBashCompletionFileV2(script+".bash", true),
		root.GenZshCompletionFile(script+".zsh"),
		root.GenFishCompletionFile(script+".fish", true),
		root.GenPowerShellCompletionFileWithDesc(script+".ps1"),
		doc.GenManTree(root, &doc.GenManHeader{Source: "Gatepost " + release(), Manual: "Gatepost Manual"}, man),
	)
}

// escapeUsage keeps "[A] (B)" from becoming a link: the pages pass through Markdown.
func escapeUsage(cmd *cobra.Command) {
	cmd.Use = strings.ReplaceAll(cmd.Use, "(", `\(`)
	for _, sub := range cmd.Commands() {
		escapeUsage(sub)
	}
}

package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"gatepost/policy"
	"gatepost/workspace"
	"gatepost/workspace/file"
)

func redactCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "redact",
		Short: "Copy standard input to standard output, with secrets redacted",
		Long: `Copy standard input to standard output. Known token formats, the values in
secret files and secrets.words become [REDACTED]. The current directory selects
the project.`,
		Example: `  npm test 2>&1 | gatepost redact
  gatepost redact < build.log > shareable.log`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			dirs, err := file.DirsFromEnv()
			if err != nil {
				return err
			}
			dir, err := os.Getwd()
			if err != nil {
				return err
			}
			ws, err := workspace.Open(workspace.Options{Dirs: dirs})
			if err != nil {
				return err
			}
			r, err := policy.New(ws).Redactor(ws.At(dir), policy.SecretSearch{})
			if err != nil {
				return fmt.Errorf("the secret files cannot all be found: %w", err)
			}
			w := r.NewWriter(os.Stdout)
			_, err = io.Copy(w, os.Stdin)
			return errors.Join(err, w.Close())
		},
	}
}

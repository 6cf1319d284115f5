package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"gatepost/policy"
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
		RunE: withContext(runRedact),
	}
}

func runRedact(c *verbContext, _ []string) error {
	view, err := c.view()
	if err != nil {
		return err
	}
	engine, err := c.engine()
	if err != nil {
		return err
	}
	r, err := engine.Redactor(view, policy.SecretSearch{})
	if err != nil {
		return fmt.Errorf("the secret files cannot all be found: %w", err)
	}
	w := r.NewWriter(os.Stdout)
	_, err = io.Copy(w, os.Stdin)
	return errors.Join(err, w.Close())
}

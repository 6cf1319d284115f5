package main

import "github.com/spf13/cobra"

func layerCommands() []*cobra.Command {
	return []*cobra.Command{execCommand(), redactCommand(), acpCommand(), replayCommand(), testCommand()}
}

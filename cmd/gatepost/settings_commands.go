package main

import "github.com/spf13/cobra"

func settingsCommands() []*cobra.Command { return nil }

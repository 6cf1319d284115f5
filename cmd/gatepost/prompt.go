package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"
)

// The ways in which confirm fails.
var (
	errNoTerminal = errors.New("there is no terminal to ask on")
	errDeclined   = errors.New("nothing was changed")
)

// confirm asks a yes/no question on the terminal, and returns nil for a yes.
func (c *verbContext) confirm(question string) error {
	if !isTerminal(os.Stdin) {
		return errNoTerminal
	}
	fmt.Fprint(c.stderr, question, " [y/N] ")
	line, _ := c.answers().ReadString('\n') // a failure to read is a no
	if answer := strings.ToLower(strings.TrimSpace(line)); answer != "y" && answer != "yes" {
		return errDeclined
	}
	return nil
}

// answers reads what the user types.
func (c *verbContext) answers() *bufio.Reader {
	if c.opened.answers == nil {
		c.opened.answers = bufio.NewReader(os.Stdin)
	}
	return c.opened.answers
}

// agreed is confirm for a verb that goes on after a no. It then prints otherwise.
func (c *verbContext) agreed(question, otherwise string) bool {
	err := c.confirm(question)
	if errors.Is(err, errNoTerminal) {
		otherwise += " Add --yes, or run this in a terminal."
	}
	if err != nil {
		c.warn(otherwise)
	}
	return err == nil
}

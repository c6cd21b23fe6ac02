package main

import (
	"github.com/weft/weft/jupyter/live"
	"github.com/weft/weft/repl/shell"
)

type kernelCmd struct {
	Connection string   `arg:"" help:"The connection file that Jupyter wrote."`
	Ignored    []string `arg:"" optional:"" hidden:"" passthrough:""` // jupyter run and jupyter console add their own arguments
}

func (k *kernelCmd) Run(c *cli) error {
	if c.Device != "" {
		if err := shell.UseDevice(c.Device); err != nil {
			return err
		}
	}
	return live.Serve(k.Connection, packages())
}

package main

import (
	"os"

	"github.com/weft/weft/jupyter"
	"github.com/weft/weft/notebooks"
	"github.com/weft/weft/tensor"
)

type hubCmd struct {
	Dir       string `arg:"" optional:"" default:"/opt/weft" help:"The folder for the installation that the class shares. The default is /opt/weft."`
	SetupOnly bool   `help:"Install, and write the configuration, but do not serve."`
	ServeUser bool   `hidden:"" help:"Be one user's server; the hub runs this."`
}

func (h *hubCmd) Run(c *cli) error {
	if c.Device != "" {
		if _, err := tensor.ParseDevice(c.Device); err != nil {
			return err
		}
		if err := os.Setenv("WEFT_DEVICE", c.Device); err != nil {
			return err
		}
	}
	ctx, stop := untilStopped()
	defer stop()
	hub := jupyter.Hub{Dir: h.Dir, Book: notebooks.FS, Out: os.Stdout}
	switch {
	case h.ServeUser:
		return hub.ServeUser(ctx)
	case h.SetupOnly:
		_, err := hub.SetUp(ctx)
		return err
	}
	return hub.Run(ctx)
}

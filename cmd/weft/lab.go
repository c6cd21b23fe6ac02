package main

import (
	"os"

	"github.com/weft/weft/jupyter"
	"github.com/weft/weft/notebooks"
	"github.com/weft/weft/tensor"
)

type labCmd struct {
	Dir       string `help:"The folder for your copy of the notebooks. The default is weft-notebooks in your home folder." env:"WEFT_NOTEBOOKS" type:"path"`
	Port      uint16 `help:"The port on 127.0.0.1. The default is the first free one from 8888."`
	NoBrowser bool   `help:"Only print the address."`
	NoCUDA    bool   `name:"no-cuda" help:"Do not set up the CUDA compiler."`
	Live      bool   `help:"Open the book in the live kernel, and do not set up gonb."`
}

func (l *labCmd) Run(c *cli) error {
	if c.Device != "" {
		if _, err := tensor.ParseDevice(c.Device); err != nil {
			return err
		}
	}
	ctx, stop := untilStopped()
	defer stop()
	lab := jupyter.Lab{
		Book: notebooks.FS, Dir: l.Dir, Port: int(l.Port), Browser: !l.NoBrowser, NoCUDA: l.NoCUDA, Live: l.Live,
		Device: c.Device, Out: os.Stdout,
	}
	return lab.Run(ctx)
}

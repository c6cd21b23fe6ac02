package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/weft/weft/chapters"
)

type bookCmd struct {
	Build  bookBuildCmd  `cmd:"" help:"Run the chapters' cells and write their notebooks."`
	Check  bookCheckCmd  `cmd:"" help:"Run every cell again, and fail on an error or on a stale, unlabelled or different output."`
	Pack   bookPackCmd   `cmd:"" help:"Compile the cells into one binary, for a GPU machine that has no Go or Jupyter."`
	Export bookExportCmd `cmd:"" help:"Write the recorded book as web pages that need no network."`
}

// bookFlags are shared by those that run cells.
type bookFlags struct {
	Chapters []string      `arg:"" optional:"" name:"chapter" help:"A chapter's number or letter, such as 00 or a. The default is all."`
	Dir      string        `help:"The folder that holds chapters/ and notebooks/. The default is the nearest at or above this one, else the book inside weft." type:"existingdir"`
	Timeout  time.Duration `help:"How long one cell may run." default:"5m"`
}

func (f *bookFlags) with(c *cli, work func(context.Context, *chapters.Book) error) error {
	if f.Timeout <= 0 {
		return fmt.Errorf("--timeout is %v: want a time such as 90s", f.Timeout)
	}
	book, err := openBook(f.Dir)
	if err != nil {
		return err
	}
	book.Device, book.Timeout, book.Log = c.Device, f.Timeout, os.Stdout
	ctx, stop := untilStopped()
	defer stop()
	return work(ctx, book)
}

func openBook(dir string) (*chapters.Book, error) {
	if dir == "" {
		return chapters.Find(), nil
	}
	return chapters.Open(dir)
}

type bookExportCmd struct {
	Folder string `arg:"" optional:"" default:"weft-book" help:"Where the pages go. The default is weft-book."`
	Dir    string `help:"The folder that holds chapters/ and notebooks/, as for build." type:"existingdir"`
}

func (b *bookExportCmd) Run() error {
	book, err := openBook(b.Dir)
	if err != nil {
		return err
	}
	book.Log = os.Stdout
	return book.Export(b.Folder)
}

type bookBuildCmd struct {
	bookFlags
	From  string `help:"Take the outputs from a packed binary's results, and run nothing." type:"existingfile" placeholder:"FILE"`
	Fresh bool   `help:"Discard the earlier recordings, a GPU's too."`
}

func (b *bookBuildCmd) Run(c *cli) error {
	return b.with(c, func(ctx context.Context, book *chapters.Book) error {
		return book.Build(ctx, chapters.BuildOptions{From: b.From, Fresh: b.Fresh}, b.Chapters...)
	})
}

type bookCheckCmd struct {
	bookFlags
	Gonb bool `help:"Run the cells through Jupyter and gonb." xor:"kernel"`
	Live bool `help:"Run the cells through the live kernel, which needs neither Go nor Jupyter." xor:"kernel"`
}

func (b *bookCheckCmd) Run(c *cli) error {
	options := chapters.CheckOptions{Gonb: b.Gonb}
	if b.Live {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		options.Live = []string{self, "kernel"}
	}
	return b.with(c, func(ctx context.Context, book *chapters.Book) error {
		return book.Check(ctx, options, b.Chapters...)
	})
}

type bookPackCmd struct {
	bookFlags
	Output string `short:"o" required:"" help:"The binary to write." placeholder:"FILE"`
}

func (b *bookPackCmd) Run(c *cli) error {
	return b.with(c, func(ctx context.Context, book *chapters.Book) error { return book.Pack(ctx, b.Output, b.Chapters...) })
}

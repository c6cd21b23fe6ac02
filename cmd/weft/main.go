// Command weft is the REPL, the book's tools and the set-up of everything they use.
package main

import (
	"os"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/weft/weft/internal/version"
)

// cli lists the commands. Each has its own file.
type cli struct {
	Device  string           `help:"Where new tensors live: cpu, cuda or sim. The default is cuda where it works, else cpu. A CUDA program also takes none, to run as if there were no card." env:"WEFT_DEVICE" placeholder:"NAME"`
	Version kong.VersionFlag `help:"Print weft's version."`

	REPL    replCmd    `cmd:"" name:"repl" default:"1" help:"Evaluate Go at a prompt, or from a pipe. This is the default."`
	RunFile runCmd     `cmd:"" name:"run" help:"Run a file."`
	Inspect inspectCmd `cmd:"" help:"Show the PTX, SASS, resources and occupancy of the kernels in a file, with no GPU."`
	Book    bookCmd    `cmd:"" help:"Build the book's notebooks, check them, or export them as web pages."`
	Lab     labCmd     `cmd:"" help:"Open the book in JupyterLab, setting up whatever is missing."`
	Kernel  kernelCmd  `cmd:"" help:"Be the Jupyter kernel \"weft (live)\". Jupyter runs this itself."`
	Hub     hubCmd     `cmd:"" help:"Serve the book to a class from this Linux machine, through JupyterHub."`
	Mark    markCmd    `cmd:"" help:"Mark a folder of hand-ins into a table. Their code runs with your rights."`
	Bench   benchCmd   `cmd:"" help:"Time weft on the default device, beside PyTorch if asked."`
	Setup   setupCmd   `cmd:"" help:"Find or install the CUDA compiler, the notebook kernels and JupyterLab."`
	Doctor  doctorCmd  `cmd:"" help:"Try the driver, the compiler and Jupyter, and say how to fix what is missing."`
}

func main() {
	// The go command has these as words, so its users type them.
	if len(os.Args) > 1 && (os.Args[1] == "help" || os.Args[1] == "version") {
		os.Args = slices.Concat(os.Args[:1], os.Args[2:], []string{"--" + os.Args[1]})
	}
	var c cli
	ctx := kong.Parse(&c,
		kong.Name("weft"),
		kong.Description("GPU tensor computing from first principles, in Go."),
		kong.Vars{"version": "weft " + version.Number},
	)
	ctx.FatalIfErrorf(ctx.Run(&c))
}

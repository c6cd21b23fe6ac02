package client_test

import (
	"context"
	"fmt"
	"log"
	"os/exec"

	"github.com/weft/weft/jupyter/live/client"
)

func ExampleStart() {
	ctx := context.Background()
	kernel, err := client.Start(ctx, exec.Command("weft", "kernel"))
	if err != nil {
		log.Fatal(err)
	}
	for _, cell := range []string{"x := tensor.Ones(3)", "x.Sum().Item()"} {
		outputs, err := kernel.Execute(ctx, cell)
		fmt.Println(outputs.Text(), err)
	}
	if err := kernel.Close(); err != nil {
		log.Fatal(err)
	}
}

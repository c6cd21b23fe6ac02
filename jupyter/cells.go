package jupyter

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
)

// Cells returns a command that runs the given code cells in a fresh kernel of the given name and prints their outputs, errors
// included, as Markdown.
func Cells(ctx context.Context, kernel string, sources ...string) (*exec.Cmd, error) {
	command := plainCommand
	if kernel == GonbKernel {
		command = Command
	}
	cmd, err := command(ctx)
	if err != nil {
		return nil, err
	}
	return cmd, runCells(cmd, kernel, sources)
}

// runCells makes a bare jupyter command into one that runs cells.
func runCells(cmd *exec.Cmd, kernel string, sources []string) error {
	var cells []object
	for _, source := range sources {
		cells = append(cells, object{"cell_type": "code", "source": source, "metadata": object{}, "outputs": []object{}, "execution_count": nil})
	}
	notebook, err := json.Marshal(object{"nbformat": 4, "nbformat_minor": 4, "metadata": object{}, "cells": cells})
	cmd.Args = append(cmd.Args, "nbconvert", "--stdin", "--stdout", "--to=markdown", "--no-input", "--execute", "--allow-errors",
		"--ExecutePreprocessor.kernel_name="+kernel, "--log-level=ERROR")
	cmd.Dir, cmd.Stdin = os.TempDir(), bytes.NewReader(notebook)
	return err
}

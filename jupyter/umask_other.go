//go:build !unix

package jupyter

func readableByAll() {}

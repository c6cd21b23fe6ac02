package handin_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/weft/weft/chapters/handin"
)

func ExampleRead() {
	class, err := os.MkdirTemp("", "class")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(class) }()
	if err := os.WriteFile(filepath.Join(class, "ann_guard.cu"), []byte("__global__ void subtract() {}"), 0o600); err != nil {
		log.Fatal(err)
	}
	handIns, err := handin.Read(context.Background(), class)
	fmt.Println(handIns[0].Name, handIns[0].Answers[0].Exercise, err)
	// Output: ann guard <nil>
}

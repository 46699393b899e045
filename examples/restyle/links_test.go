package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestAnExportedModelLinksNothingOfTheStream(t *testing.T) {
	linked, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil || !strings.Contains(string(linked), "onnxruntime") {
		t.Fatalf("go list gave %s, %v", linked, err)
	}
	for _, name := range []string{"kafka-go", "franz-go", "sqlite", "minio", "pdfium", "qdrant"} {
		if strings.Contains(string(linked), name) {
			t.Errorf("it links %s", name)
		}
	}
}

package main

import (
	"os"
	"runtime"
	"syscall"
)

// useHugePages starts the command again with glibc told to ask for huge pages, which it can only be at a start. ONNX Runtime then loads
// a base in half the time, and reads its weights a third faster. A user's own tunables are left alone.
func useHugePages() {
	const restarted = "_IDIOLECT_RESTARTED" // glibc hides the tunables from a program with capabilities, which would start for ever
	if self, err := os.Executable(); err == nil && runtime.GOOS == "linux" && os.Getenv("GLIBC_TUNABLES")+os.Getenv(restarted) == "" {
		_ = syscall.Exec(self, os.Args, append([]string{"GLIBC_TUNABLES=glibc.malloc.hugetlb=1", restarted + "=1"}, os.Environ()...)) // or this process goes on
	}
}

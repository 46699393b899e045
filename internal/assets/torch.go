package assets

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"
)

// torchIndex is where PyTorch's makers publish the builds that pip does not find by itself. Tests serve their own.
var torchIndex = "https://download.pytorch.org/whl/"

// build is one way in which PyTorch is published.
type build struct {
	purpose, version string
	variant          string // its folder in torchIndex; empty for pip's own choice
	megabytes        int64  // about what the whole environment downloads
}

var (
	usualBuild = build{"CUDA 13", "2.16.0", "", 3200}
	appleBuild = build{"macOS", "2.16.0", "", 200}
	cpuBuild   = build{"the CPU", "2.16.0", "cpu", 300}
	// CUDA 13 dropped the cards before Turing, and this is the last PyTorch that is built for an earlier one.
	olderBuild = build{"CUDA 12.6", "2.14.1", "cu126", 3200}
	// That has no code for Blackwell cards, whose first drivers run no CUDA 13.
	blackwellBuild = build{"CUDA 12.8", "2.11.0", "cu128", 3900}
)

// What CUDA 13 needs of a machine.
const leastDriver, leastCapability = 580, 7.5

const blackwell = 10 // its first compute capability

func (b build) requirement() string { return "torch==" + b.version }

// fittingBuild goes by the first NVIDIA card, which is the one that PyTorch takes.
func fittingBuild(ctx context.Context) build {
	if runtime.GOOS == "darwin" {
		return appleBuild
	}
	listed, err := exec.CommandContext(ctx, "nvidia-smi", "--query-gpu=compute_cap,driver_version", "--format=csv,noheader").Output()
	var capability float64
	var driver int
	if _, unread := fmt.Sscanf(string(listed), "%g, %d", &capability, &driver); err != nil || unread != nil {
		return cpuBuild
	}
	if driver < leastDriver && capability >= blackwell {
		return blackwellBuild
	} else if driver < leastDriver || capability < leastCapability {
		return olderBuild
	}
	return usualBuild
}

// HasGPU reports whether the machine shows a GPU. Only PyTorch can tell whether it works.
func HasGPU(ctx context.Context) bool {
	fitting := fittingBuild(ctx)
	return fitting != cpuBuild && (fitting != appleBuild || runtime.GOARCH == "arm64")
}

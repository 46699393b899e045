package learn

import (
	"runtime"
	"time"

	"golang.org/x/sys/cpu"
)

// Enough is about the fewest sentences that make a useful model. The first one is trained on so many.
const Enough = 1000

// These are the seconds that a kilobyte of a novel takes with the default models on two cores with VNNI and BF16.
// The teacher's includes second tries and the gate.
const (
	teachingPace = 5.1
	trainingPace = 5.0
	// A job on fewer kilobytes has a second epoch.
	leastTrained = 60
	// examining is the seconds that a job takes beside its generator's training.
	examining = 120
)

// How those times change with the machine. Only the first three have been measured.
const (
	withoutBF16         = 1.3
	withoutVNNI         = 2.2
	trainingWithoutBF16 = 5.5
	onGPU               = 0.05
	mostCores           = 8
)

// Machine is what the time of the work depends on.
type Machine struct {
	GPU bool
	// InFlight is the sentences that an endpoint has at once, or 0 for the local teacher.
	InFlight int
}

// Teaching guesses how long so many sentences, of so many bytes in all, take to become pairs.
func (m Machine) Teaching(sentences, bytes int) time.Duration {
	if m.InFlight > 0 {
		const request, gate = 10 * time.Second, 30 * time.Millisecond
		return time.Duration(sentences) * max(gate, request/time.Duration(m.InFlight))
	}
	return m.scaled(teachingPace*float64(bytes)/1000, int8Factor())
}

// Training guesses how long a job takes on the pairs of so many bytes of the author's.
func (m Machine) Training(bytes int) time.Duration {
	kilobytes, factor := float64(bytes)/1000, trainingWithoutBF16
	if cpu.X86.HasAVX512BF16 {
		factor = 1
	}
	return Machine{}.scaled(examining, int8Factor()) + m.scaled(trainingPace*max(kilobytes, min(leastTrained, 2*kilobytes)), factor)
}

func int8Factor() float64 {
	if !cpu.X86.HasAVX512VNNI && !cpu.X86.HasAVXVNNI {
		return withoutVNNI
	} else if !cpu.X86.HasAVX512BF16 {
		return withoutBF16
	}
	return 1
}

// scaled takes how much slower this kind of CPU is.
func (m Machine) scaled(seconds, factor float64) time.Duration {
	if factor *= 2 / float64(min(mostCores, runtime.GOMAXPROCS(0))); m.GPU {
		factor = onGPU
	}
	return time.Duration(seconds * factor * float64(time.Second))
}

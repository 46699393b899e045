package learn

import (
	"runtime"
	"time"

	"golang.org/x/sys/cpu"
)

// Enough is about the fewest sentences whose model does as well as copying its input. docs/training.md has the measurement.
const Enough = 1000

// These are the seconds that a kilobyte of a novel takes with the default models on two cores with VNNI and BF16.
// The teacher's includes second tries and the gate.
const (
	teachingPace = 5.1
	trainingPace = 1.0
	// A job on fewer kilobytes has more epochs, and takes as long as on so many.
	leastTrained = 150
)

// How those times change with the machine. Only the first two have been measured.
const (
	withoutBF16 = 1.3
	withoutVNNI = 2.2
	onGPU       = 0.05
	mostCores   = 8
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
	return m.scaled(teachingPace * float64(bytes) / 1000)
}

// Training guesses how long a job takes on the pairs of so many bytes of the author's.
func (m Machine) Training(bytes int) time.Duration {
	seconds := trainingPace * max(float64(bytes)/1000, min(leastTrained, 3*float64(bytes)/1000))
	return time.Minute + m.scaled(seconds)
}

func (m Machine) scaled(seconds float64) time.Duration {
	factor := 2 / float64(min(mostCores, runtime.GOMAXPROCS(0)))
	if m.GPU {
		factor = onGPU
	} else if !cpu.X86.HasAVX512VNNI && !cpu.X86.HasAVXVNNI {
		factor *= withoutVNNI
	} else if !cpu.X86.HasAVX512BF16 {
		factor *= withoutBF16
	}
	return time.Duration(seconds * factor * float64(time.Second))
}

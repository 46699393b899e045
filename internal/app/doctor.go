package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/teacher/llm"
	"github.com/idiolect/idiolect/vectorstore"
)

const (
	checkTimeout = 2 * time.Minute // importing PyTorch from a cold disk can take most of one
	leastRoom    = 2 << 30         // for a training's weights, state and export
)

// Finding is the state of one dependency. Its Problem names the remedy.
type Finding struct {
	Part, State string
	Problem     error
	Optional    bool // whether the main job runs without it
}

// Doctor checks everything that the settings depend on. It fetches nothing, and pays for nothing.
func Doctor(ctx context.Context, home string, settings config.Config, found func(Finding)) error {
	a, err := offline(home, settings, io.Discard)
	if err != nil {
		return err
	}
	a.cache.Offline, a.Metrics = true, prometheus.NewRegistry()
	checks := append([]need{
		{"home", false, a.checkHome},
		{"Kafka", false, a.checkKafka},
		{"checkpoints", false, func(ctx context.Context) (string, error) { return a.store.String(), a.checkStore(ctx) }},
	}, a.needs()...)
	checks = append(checks, need{"vectors", false, a.checkVectors})
	if a.config.Endpoint() != "" {
		checks = append(checks, need{"teacher", false, a.checkEndpoint})
	}
	for _, check := range checks {
		limited, cancel := context.WithTimeout(ctx, checkTimeout)
		state, err := check.meet(limited)
		if cancel(); ctx.Err() != nil {
			break
		}
		found(Finding{check.part, state, err, check.optional})
	}
	return cmp.Or(ctx.Err(), a.Close())
}

// DoctorTraining checks the training path from end to end, on the device that the settings choose. It fetches nothing.
func DoctorTraining(ctx context.Context, home string, settings config.Config, progress io.Writer, found func(Finding)) error {
	a, err := offline(home, settings, progress)
	if err != nil {
		return err
	}
	a.cache.Offline = true
	findings, err := a.training().Rehearse(ctx, func(p pytorch.Progress) { _, _ = fmt.Fprintln(progress, p.Message) })
	for _, f := range findings {
		finding := Finding{Part: f.Part, State: f.State}
		if !f.OK {
			finding.Problem = fmt.Errorf("%s: try another train.device or python.interpreter, and report this line", f.State)
		}
		found(finding)
	}
	return cmp.Or(err, a.Close())
}

func (a *App) checkHome(context.Context) (string, error) {
	if err := prepareHome(a.home); err != nil {
		return "", err
	}
	free, err := room(a.home)
	if err != nil {
		err = fmt.Errorf("%w, or choose another --home", err)
	}
	return fmt.Sprintf("%s, %d GB free", a.home, free>>30), err
}

// room also finds a folder that cannot be written to.
func room(folder string) (uint64, error) {
	probe, err := os.CreateTemp(folder, ".doctor-")
	if err != nil {
		return 0, fmt.Errorf("cannot write to %s (%w): mend its permissions", folder, errors.Unwrap(err))
	}
	var disk syscall.Statfs_t
	if err := errors.Join(probe.Close(), os.Remove(probe.Name()), syscall.Statfs(folder, &disk)); err != nil {
		return 0, err
	}
	free := disk.Bavail * uint64(disk.Bsize)
	if free < leastRoom {
		err = fmt.Errorf("the disk of %s has %d MB free, and training needs %d GB: make room", folder, free>>20, leastRoom>>30)
	}
	return free, err
}

func (a *App) checkStore(ctx context.Context) error {
	if folder := a.store.String(); filepath.IsAbs(folder) && a.config.CheckpointsURL != "" {
		err := os.MkdirAll(folder, 0o755)
		if err == nil {
			_, err = room(folder)
		}
		if err != nil {
			return fmt.Errorf("%w; or change checkpoints.url", err)
		}
	}
	return a.store.Check(ctx)
}

func (a *App) checkKafka(ctx context.Context) (string, error) {
	if err := a.connect(ctx); err != nil {
		return "", err
	}
	brokers, err := a.Kafka.Brokers(ctx)
	state := strings.Join(brokers, ",")
	if !a.onCluster() {
		state = "embedded, at " + state
	}
	if a.config.RegistryURL != "" {
		state += ", with the Schema Registry"
	}
	return state, err
}

func (a *App) checkVectors(ctx context.Context) (string, error) {
	if a.config.QdrantURL == "" {
		return "embedded, in the home", nil
	}
	s, err := a.space(ctx, a.newStyle())
	if err == nil {
		_, err = s.store.Count(ctx, vectorstore.Filter{Style: "doctor", Kind: vectorstore.KindSentence})
	}
	return "Qdrant answers", err
}

func (a *App) checkEndpoint(ctx context.Context) (string, error) {
	endpoint, err := a.endpointConfig()
	if err != nil {
		return "", err
	}
	endpoint.Timeout = 15 * time.Second
	return llm.New(endpoint).Check(ctx)
}

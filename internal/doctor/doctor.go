// Package doctor checks what the settings depend on and says how to mend it, and fetches all of it ahead of time.
package doctor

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

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/pipeline/kafka"
	"github.com/idiolect/idiolect/internal/pipeline/status"
	"github.com/idiolect/idiolect/internal/teacher"
	"github.com/idiolect/idiolect/internal/teacher/llm"
	"github.com/idiolect/idiolect/internal/teacher/local"
	"github.com/idiolect/idiolect/internal/vectors"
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

// examiner has what the checks share. It needs no Kafka.
type examiner struct {
	Home    string
	Config  config.Config
	Library *model.Library
}

func open(home string, settings config.Config, progress io.Writer) (*examiner, error) {
	library, err := app.OpenLibrary(home, &settings, progress)
	return &examiner{home, settings, library}, err
}

// Check goes through everything that the settings depend on. It fetches nothing, and pays for nothing.
func Check(ctx context.Context, home string, settings config.Config, found func(Finding)) error {
	d, err := open(home, settings, io.Discard)
	if err != nil {
		return err
	}
	d.Library.Cache.Offline = true
	checks := append([]need{
		{"home", false, d.checkHome},
		{"Kafka", false, d.checkKafka},
		{"checkpoints", false, func(ctx context.Context) (string, error) { return d.Library.Store.String(), d.checkStore(ctx) }},
	}, d.needs()...)
	checks = append(checks, need{"vectors", false, d.checkVectors})
	if d.Config.Endpoint() != "" {
		checks = append(checks, need{"teacher", false, d.checkEndpoint})
	}
	for _, check := range checks {
		limited, cancel := context.WithTimeout(ctx, checkTimeout)
		state, err := check.meet(limited)
		if cancel(); ctx.Err() != nil {
			break
		}
		found(Finding{check.part, state, err, check.optional})
	}
	return cmp.Or(ctx.Err(), d.Library.Close())
}

// CheckTraining takes models with random weights through training, on the device that the settings choose, and has the local teacher run one. It fetches nothing.
func CheckTraining(ctx context.Context, home string, settings config.Config, progress io.Writer, found func(Finding)) (err error) {
	d, err := open(home, settings, progress)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, d.Library.Close()) }()
	d.Library.Cache.Offline = true
	trainer, err := d.Library.Trainer(ctx)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "idiolect-check-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	findings, err := trainer.Check(ctx, d.Config.TrainDevice, dir, func(p pytorch.Progress) { _, _ = fmt.Fprintln(progress, p.Message) })
	if err == nil {
		_, _ = fmt.Fprintln(progress, "starting the local teacher")
		teacher := pytorch.Finding{Part: "teacher"}
		if teacher.State, teacher.OK, err = local.Check(ctx, trainer.Python, filepath.Join(d.Library.Cache.Dir, "teacher"), filepath.Join(dir, "causal")); err == nil {
			findings = append(findings, teacher)
		}
	}
	for _, f := range findings {
		finding := Finding{Part: f.Part, State: f.State}
		if !f.OK {
			finding.Problem = fmt.Errorf("%s: try another train.device or python.interpreter, and report this line", f.State)
		}
		found(finding)
	}
	return err
}

func (d *examiner) checkHome(context.Context) (string, error) {
	if err := app.PrepareHome(d.Home); err != nil {
		return "", err
	}
	free, err := room(d.Home)
	if err != nil {
		err = fmt.Errorf("%w, or choose another --home", err)
	}
	return fmt.Sprintf("%s, %d GB free", d.Home, free>>30), err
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

func (d *examiner) checkStore(ctx context.Context) error {
	if folder := d.Library.Store.String(); filepath.IsAbs(folder) && d.Config.CheckpointsURL != "" {
		err := os.MkdirAll(folder, 0o755)
		if err == nil {
			_, err = room(folder)
		}
		if err != nil {
			return fmt.Errorf("%w; or change checkpoints.url", err)
		}
	}
	return d.Library.Store.Check(ctx)
}

func (d *examiner) checkKafka(ctx context.Context) (string, error) {
	client, err := kafka.Connect(ctx, d.Config.Kafka, d.Config.Bindings(), d.Home, false, nil)
	if err != nil {
		return "", err
	}
	d.Library.Own(client.Close)
	brokers, err := client.Brokers(ctx)
	state := strings.Join(brokers, ",")
	if !d.Config.OnCluster() {
		state = "embedded, at " + state
	}
	if d.Config.RegistryURL != "" {
		state += ", with the Schema Registry"
	}
	if damage := status.Damage(client); len(damage) > 0 {
		return state, errors.New(strings.Join(damage, " "))
	}
	return state, err
}

func (d *examiner) checkVectors(ctx context.Context) (string, error) {
	if d.Config.QdrantURL == "" {
		return "embedded, in the home", nil
	}
	s, err := (&vectors.Spaces{Settings: d.Config.Qdrant, Prefix: d.Config.KafkaPrefix, Library: d.Library, Home: d.Home}).Open(ctx, d.newStyle())
	if err == nil {
		_, err = s.Store.Count(ctx, vectorstore.Filter{Style: "doctor", Kind: vectorstore.KindSentence})
	}
	return "Qdrant answers", err
}

func (d *examiner) checkEndpoint(ctx context.Context) (string, error) {
	endpoint, err := teacher.Endpoint(d.Config.LLM, d.Config.ShutdownTimeout)
	if err != nil {
		return "", err
	}
	endpoint.Timeout = 15 * time.Second
	return llm.New(endpoint).Check(ctx)
}

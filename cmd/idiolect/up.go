package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/httpapi"
	"github.com/idiolect/idiolect/internal/model/portable"
)

func (c *cli) up() *cobra.Command {
	var stages []string
	var folder string
	topology := new(app.App).Topology()
	command := &cobra.Command{
		Use:     "up",
		Short:   "Run the stages, the HTTP API and the console until stopped",
		Example: "  idiolect up --set train.threshold=500\n  idiolect up --stages serve --set kafka.brokers=localhost:9092\n  idiolect up --model bard-model",
		Args:    cobra.MatchAll(cobra.NoArgs, func(*cobra.Command, []string) error { return topology.Check(stages) }),
		RunE: c.run(func(ctx context.Context, _ []string) error {
			if err := c.work(ctx, stages, folder); !errors.Is(err, context.Canceled) { // as when stopped while starting
				return err
			}
			return nil
		}),
	}
	command.Flags().StringSliceVar(&stages, "stages", topology.Stages(), "the stages to run here")
	offer(command, "stages", topology.Stages()...)
	modelFlag(command, &folder)
	command.MarkFlagsMutuallyExclusive("model", "stages")
	return command
}

// work listens first, so that a process which is waiting for Kafka is seen to be alive.
func (c *cli) work(ctx context.Context, stages []string, folder string) (err error) {
	var server *httpapi.Server
	if c.settings.HTTPAddr != "" {
		if server, err = httpapi.Listen(c.settings.HTTP, c.settings.ShutdownTimeout); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, server.Close()) }()
	}
	if folder != "" {
		return c.serveAlone(ctx, server, folder)
	}
	a, err := app.OpenService(ctx, c.home, c.settings, os.Stderr)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()
	return a.Up(ctx, stages, func(ctx context.Context) error {
		brokers, err := a.Kafka.Brokers(ctx)
		if err != nil {
			return err
		}
		ready := slog.With("stages", strings.Join(stages, ","), "kafka", strings.Join(brokers, ","))
		if server == nil {
			ready.Info("ready")
			<-ctx.Done()
			return nil
		}
		server.Open(a.HTTP())
		ready.Info("ready", "http", server.URL())
		return server.Wait(ctx)
	})
}

func (c *cli) serveAlone(ctx context.Context, server *httpapi.Server, folder string) error {
	if server == nil {
		return errors.New("an exported model is served over HTTP alone: set http.addr")
	}
	exported, err := portable.Open(ctx, folder, c.settings.Models, c.settings.Protect, os.Stderr)
	if err != nil {
		return err
	}
	server.OpenPortable(exported)
	slog.Info("ready", "style", exported.Style, "http", server.URL())
	return errors.Join(server.Wait(ctx), exported.Close())
}

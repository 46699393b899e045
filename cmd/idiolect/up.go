package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/httpapi"
)

func (c *cli) up() *cobra.Command {
	var stages []string
	command := &cobra.Command{
		Use:     "up",
		Short:   "Run the stages and HTTP until stopped",
		Example: "  idiolect up --set train.threshold=500\n  idiolect up --stages serve --set kafka.brokers=localhost:9092",
		Args:    cobra.MatchAll(cobra.NoArgs, func(*cobra.Command, []string) error { return app.CheckStages(stages) }),
		RunE: c.connected(func(ctx context.Context, a *app.App, _ []string) error {
			err := a.Up(ctx, stages, func(ctx context.Context) error { return c.serveHTTP(ctx, a, stages) })
			if errors.Is(err, context.Canceled) {
				return nil // stopped while starting
			}
			return err
		}),
	}
	command.Flags().StringSliceVar(&stages, "stages", app.Stages(), "the stages to run here")
	return command
}

func (c *cli) serveHTTP(ctx context.Context, a *app.App, stages []string) error {
	brokers, err := a.Kafka.Brokers(ctx)
	if err != nil {
		return err
	}
	ready := slog.With("stages", strings.Join(stages, ","), "kafka", strings.Join(brokers, ","))
	if c.settings.HTTPAddr == "" {
		ready.Info("ready")
		<-ctx.Done()
		return nil
	}
	listener, err := net.Listen("tcp", c.settings.HTTPAddr)
	if err != nil {
		return fmt.Errorf("cannot serve HTTP (%w): set http.addr to a free address, or to nothing", err)
	}
	if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		slog.Warn("HTTP has no authentication, and http.addr is not a loopback address")
	}
	ready.Info("ready", "http", "http://"+listener.Addr().String())
	return httpapi.Serve(ctx, listener, a, c.settings.ShutdownTimeout)
}

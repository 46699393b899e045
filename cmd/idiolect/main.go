// Command idiolect learns an author's style from a stream of sentences, and serves a small model that writes in it.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/telemetry"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/schemas"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

func main() {
	useHugePages()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		stop()
		time.Sleep(time.Second)
		slog.Info("finishing the work under way; a second signal stops at once")
	})
	c := new(cli)
	command, err := c.root().ExecuteContextC(ctx)
	switch {
	case err == nil:
	case !c.working:
		say("idiolect: %v\nRun `%s --help` for usage.", err, command.CommandPath())
		os.Exit(exitUsage)
	case ctx.Err() != nil:
		say("idiolect: interrupted; what was done is kept, so run the command again to go on")
		os.Exit(exitFailure)
	default:
		say("idiolect: %v", err)
		os.Exit(exitFailure)
	}
}

// cli holds the flags that commands share.
type cli struct {
	home      string
	config    string
	overrides []string
	style     string
	reading   corpus.Options
	cast      corpus.Cast
	settings  config.Config
	working   bool // the command line was valid, so an error is a failure and not wrong usage
}

func (c *cli) root() *cobra.Command {
	root := &cobra.Command{
		Use:           "idiolect",
		Short:         "Stream in an author's sentences; get back a small, fast model that writes like them",
		Example:       "  idiolect learn books/ --style bard\n  idiolect transfer --style bard \"Where are you going?\"\n  idiolect up",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().StringVar(&c.home, "home", "", "the folder for your data (default $IDIOLECT_HOME, else ~/.idiolect)")
	root.PersistentFlags().StringVar(&c.config, "config", "", "a settings `file` that you trust, read after the home's (default $IDIOLECT_CONFIG)")
	root.PersistentFlags().StringArrayVar(&c.overrides, "set", nil, "change a setting, as `key=value`; may be repeated")
	root.AddCommand(c.learn(), c.up(), c.ingest(), c.importCommand(), c.export(), c.train(), c.distill(), c.transfer(), c.correct(),
		c.eval(), c.mine(), c.roundTrip(), c.synthesize(), c.forget(), c.redo(), c.status(), c.budget(), c.tail(), c.checkpoints(), c.dlq(), c.setup(), c.doctor(), c.listSettings())
	_ = root.RegisterFlagCompletionFunc("set", completeSettings)
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// run checks the shared flags and the settings, and then does the work.
func (c *cli) run(work func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if command.Flags().Changed("style") {
			if err := schemas.CheckStyle(c.style); err != nil {
				return err
			}
		}
		if err := cmp.Or(c.reading.Check(), c.load()); err != nil {
			return err
		}
		c.working, c.reading.Context = true, command.Context()
		flush, err := telemetry.Start(command.Context(), c.settings.Telemetry)
		if err != nil {
			return err
		}
		defer flush()
		return work(command.Context(), args)
	}
}

// load finds the home, and reads the settings.
func (c *cli) load() (err error) {
	if c.home = cmp.Or(c.home, os.Getenv("IDIOLECT_HOME")); c.home == "" {
		user, err := os.UserHomeDir()
		if err != nil {
			return fmt.Errorf("%w: give --home", err)
		}
		c.home = filepath.Join(user, ".idiolect")
	}
	files := config.Files{Own: []string{filepath.Join(c.home, config.File)}, Found: config.File}
	if named := cmp.Or(c.config, os.Getenv("IDIOLECT_CONFIG")); named != "" {
		if _, err := os.Stat(named); err != nil {
			return fmt.Errorf("cannot read the settings (%w): correct --config or IDIOLECT_CONFIG", err)
		}
		files.Own = append(files.Own, named)
	}
	c.settings, err = config.Load(files, os.Environ(), c.overrides)
	return err
}

// connected is run for work that needs Kafka.
func (c *cli) connected(work func(ctx context.Context, a *app.App, args []string) error) func(*cobra.Command, []string) error {
	return c.run(func(ctx context.Context, args []string) error {
		return c.withApp(ctx, func(a *app.App) error { return work(ctx, a, args) })
	})
}

func (c *cli) withApp(ctx context.Context, work func(*app.App) error) error {
	a, err := app.Open(ctx, c.home, c.settings, os.Stderr)
	if err != nil {
		return err
	}
	return errors.Join(work(a), a.Close())
}

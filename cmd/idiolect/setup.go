package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/doctor"
)

func (c *cli) setup() *cobra.Command {
	return &cobra.Command{
		Use:     "setup",
		Short:   "Fetch ONNX Runtime, the Python environment and the models, so that only the teacher needs the network",
		Example: "  idiolect setup\n  idiolect setup --set style.language=zh",
		Args:    cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) error {
			dir, err := doctor.Setup(ctx, c.home, c.settings, os.Stderr)
			if err == nil {
				say("Everything is in %s.", dir)
			}
			return err
		}),
	}
}

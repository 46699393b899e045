package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/doctor"
)

func (c *cli) doctor() *cobra.Command {
	var training bool
	command := &cobra.Command{
		Use:     "doctor",
		Short:   "Check every dependency, and say how to mend it; nothing is fetched or paid for",
		Example: "  idiolect doctor\n  idiolect doctor --training --set train.device=cuda\n  idiolect doctor --set kafka.brokers=localhost:9092 --set style.language=zh",
		Args:    cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) error {
			failed := 0
			found := func(f doctor.Finding) {
				verdict := "ok"
				if f.Problem != nil {
					if verdict, f.State = "warn", f.Problem.Error(); !f.Optional {
						verdict, failed = "FAIL", failed+1
					}
				}
				fmt.Printf("%-4s  %-15s %s\n", verdict, f.Part, f.State)
			}
			var err error
			if training {
				err = doctor.CheckTraining(ctx, c.home, c.settings, os.Stderr, found)
			} else {
				err = doctor.Check(ctx, c.home, c.settings, found)
			}
			if err == nil && failed > 0 {
				err = fmt.Errorf("%d checks failed: their lines above say what to do", failed)
			}
			return err
		}),
	}
	command.Flags().BoolVar(&training, "training", false, "instead train, stop, resume and export a model with random weights, and time it; on a GPU it has bart-base's shape")
	return command
}

package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
)

func (c *cli) doctor() *cobra.Command {
	return &cobra.Command{
		Use:     "doctor",
		Short:   "Check every dependency, and say how to mend it; nothing is fetched or paid for",
		Example: "  idiolect doctor\n  idiolect doctor --set kafka.brokers=localhost:9092 --set style.language=zh",
		Args:    cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) error {
			failed := 0
			err := app.Doctor(ctx, c.home, c.settings, func(f app.Finding) {
				verdict := "ok"
				if f.Problem != nil {
					if verdict, f.State = "warn", f.Problem.Error(); !f.Optional {
						verdict, failed = "FAIL", failed+1
					}
				}
				fmt.Printf("%-4s  %-15s %s\n", verdict, f.Part, f.State)
			})
			if err == nil && failed > 0 {
				err = fmt.Errorf("%d checks failed: their lines above say what to do", failed)
			}
			return err
		}),
	}
}

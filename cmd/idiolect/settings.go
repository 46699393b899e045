package main

import (
	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/config"
)

func (c *cli) listSettings() *cobra.Command {
	return &cobra.Command{
		Use:     "settings",
		Short:   "List every setting with its default",
		Example: "  idiolect settings | grep ^llm",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { // it must work while a setting is wrong
			rows := [][]any{{"KEY", "DEFAULT", "MEANING"}}
			for _, setting := range config.Settings() {
				rows = append(rows, []any{setting.Key, setting.Default, setting.Doc})
			}
			c.working = true
			return printTable(rows)
		},
	}
}

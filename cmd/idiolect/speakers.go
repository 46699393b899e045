package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
)

// sentenceFlags are for a command that reads sentences, into one style or into one for each speaker.
func (c *cli) sentenceFlags(command *cobra.Command) {
	var column string
	c.styleFlag(command, false)
	c.readingFlags(command)
	command.Flags().StringVar(&column, "style-column", "", "the column or field that has each row's style, by `name`; --style is for those where it is empty")
	command.Flags().BoolVar(&c.cast.Apart, "style-per-speaker", false, "give each speaker a style of that name; --style is for what has no speaker")
	command.MarkFlagsMutuallyExclusive("style-column", "speaker-column")
	command.PreRunE = func(*cobra.Command, []string) error {
		c.reading.SpeakerColumn, c.cast.Apart = cmp.Or(column, c.reading.SpeakerColumn), c.cast.Apart || column != ""
		if len(c.reading.Columns) > 1 {
			return fmt.Errorf("--column takes the one column of the text here: for a speaker's, give --column %s --speaker-column %s --speaker NAME", c.reading.Columns[0], c.reading.Columns[1])
		} else if !command.Flags().Changed("style") && !c.cast.Apart {
			return errors.New(`required flag(s) "style" not set`)
		}
		return nil
	}
}

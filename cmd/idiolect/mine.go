package main

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/pairs"
	"github.com/idiolect/idiolect/internal/text/corpus"
)

// The least scores of a match, as the IMaT paper has them.
const (
	leastMargin = 1.05
	leastCosine = 0.75
)

func (c *cli) mine() *cobra.Command {
	m := pairs.Mining{Matched: printMatches, Refined: printRound}
	var neutral, stylized, score, refine string
	command := &cobra.Command{
		Use:     "mine --neutral FILE --stylized FILE --style S",
		Short:   "Make pairs from two unaligned corpora, without an LLM, and refine them by training",
		Example: "  idiolect mine --neutral chat.txt --stylized news.txt --style formal",
		Args: cobra.MatchAll(cobra.NoArgs, func(command *cobra.Command, _ []string) error {
			if m.Cosine, m.Movers = score == "cosine", refine == "wmd"; m.Cosine && !command.Flags().Changed("threshold") {
				m.Threshold = leastCosine
			}
			switch {
			case !m.Cosine && score != "margin":
				return fmt.Errorf("there is no score %q: choose margin or cosine", score)
			case !m.Movers && refine != "joint":
				return fmt.Errorf("there is no refiner %q: choose joint or wmd", refine)
			case m.Vectors != "" && !m.Movers:
				return errors.New("--vectors is for --refine wmd")
			case m.Iterations < 0 || !(m.Threshold >= 0):
				return errors.New("--iterations and --threshold must not be negative")
			case neutral == "-" && stylized == "-":
				return errors.New("only one corpus can come from standard input")
			}
			return nil
		}),
		RunE: c.connected(func(ctx context.Context, a *app.App, _ []string) (err error) {
			if m.Neutral, err = c.readCorpus(ctx, []string{neutral}, corpus.Cases); err != nil {
				return err
			}
			if m.Stylized, err = c.readCorpus(ctx, []string{stylized}, corpus.Sentences); err != nil {
				return err
			}
			m.Style = c.style
			return a.Sources.Mine(ctx, m)
		}),
	}
	c.styleFlag(command, true)
	c.readingFlags(command)
	flags := command.Flags()
	flags.StringVar(&neutral, "neutral", "", "a `file` of sentences like the model's inputs")
	flags.StringVar(&stylized, "stylized", "", "a `file` of sentences in the style")
	flags.IntVar(&m.Iterations, "iterations", 5, "the most rounds of training and refinement; 0 only matches")
	flags.StringVar(&score, "score", "margin", "margin or cosine")
	flags.Float64Var(&m.Threshold, "threshold", leastMargin, fmt.Sprint("the least score of a match; by cosine, the default is ", leastCosine))
	flags.StringVar(&refine, "refine", "joint", "joint, or wmd for Word Mover's Distance")
	flags.StringVar(&m.Vectors, "vectors", "", "a fastText .vec `file` for wmd (default: the embedder's token vectors)")
	offer(command, "score", "margin", "cosine")
	offer(command, "refine", "joint", "wmd")
	_, _ = command.MarkFlagRequired("neutral"), command.MarkFlagRequired("stylized")
	return command
}

func printMatches(matches int, verdicts pairs.Verdicts) {
	fmt.Printf("Matches: %d. ", matches)
	printVerdicts(verdicts)
}

func printVerdicts(v pairs.Verdicts) {
	rejected := 0
	for _, n := range v.Rejected {
		rejected += n
	}
	fmt.Printf("New pairs: %d. Rejected: %d%s.\n", v.Passed, rejected, breakdown(v.Rejected))
}

func printRound(r pairs.Round) {
	joint := ""
	if !math.IsNaN(r.Joint) {
		joint = fmt.Sprintf(", joint score %.3f", r.Joint)
	}
	fmt.Printf("Round %d: %d pairs, %d changed, %.1f%% copies%s.\n", r.Number, r.Pairs, r.Changed, 100*r.Copies, joint)
}

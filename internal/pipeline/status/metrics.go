package status

import (
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/schemas"
)

const scrapeTimeout = 5 * time.Second

func styleMetric(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("idiolect_"+name, help, append([]string{"style"}, labels...), nil)
}

// These are read from the topics, so they cover the whole stream and every worker reports the same.
var (
	sentencesMetric  = styleMetric("sentences", "Distinct sentences by current outcome.", "outcome")
	pairsMetric      = styleMetric("pairs", "Distinct pairs.")
	rejectionsMetric = styleMetric("rejections_total", "Sentences that were rejected, by reason.", "reason")
	tokensMetric     = styleMetric("llm_tokens_total", "Tokens paid for, by kind: prompt or completion.", "kind")
	cachedMetric     = styleMetric("llm_cached_tokens_total", "Those of the prompt tokens that the endpoint read from its cache.")
	costMetric       = styleMetric("llm_cost_total", "Money paid, at the configured prices.")
	budgetMetric     = styleMetric("budget_used_ratio", "The share of the tighter budget that is spent; 0 without one.")
	ageMetric        = styleMetric("checkpoint_age_seconds", "Time since the promoted generator was made.")
	jobsMetric       = styleMetric("jobs_total", "Training jobs that have ended, by status.", "status")
)

// Describe leaves the metrics unchecked, since styles come and go.
func (*Service) Describe(chan<- *prometheus.Desc) {}

// Collect reads the metrics from the tables.
func (svc *Service) Collect(metrics chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	err := svc.collect(ctx, func(desc *prometheus.Desc, kind prometheus.ValueType, value float64, labels ...string) {
		if metric, err := prometheus.NewConstMetric(desc, kind, value, labels...); err == nil {
			metrics <- metric
		}
	})
	if err != nil { // the stages' own metrics matter most in an outage, so the scrape goes on
		slog.Debug("the ledger's metrics are left out", "cause", err)
	}
}

func (svc *Service) collect(ctx context.Context, emit func(*prometheus.Desc, prometheus.ValueType, float64, ...string)) error {
	const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue
	styles, _, err := svc.ledger(ctx)
	if err != nil {
		return err
	}
	reasons, err := svc.Ledger.Reasons()
	if err != nil {
		return err
	}
	checkpoints, err := svc.Jobs.Checkpoints(ctx)
	if err != nil {
		return err
	}
	for name, s := range styles {
		for outcome, count := range map[string]int{"pending": s.Pending, "paired": s.Paired, "rejected": s.Rejected, "dead": s.Dead} {
			emit(sentencesMetric, gauge, float64(count), name, outcome)
		}
		for reason, count := range reasons[name] {
			emit(rejectionsMetric, counter, float64(count), name, reason)
		}
		emit(pairsMetric, gauge, float64(s.Pairs), name)
		emit(tokensMetric, counter, float64(s.PromptTokens), name, "prompt")
		emit(tokensMetric, counter, float64(s.CompletionTokens), name, "completion")
		emit(cachedMetric, counter, float64(s.CachedTokens), name)
		emit(costMetric, counter, s.Cost, name)
		emit(budgetMetric, gauge, max(share(float64(s.Tokens), float64(s.BudgetTokens)), share(s.Cost, s.BudgetCost)), name)
		if served := svc.Jobs.Serving(name, schemas.KindGenerator); served.ID != "" {
			emit(ageMetric, gauge, time.Since(time.UnixMilli(served.At)).Seconds(), name)
		}
		endings := map[string]float64{schemas.StatusPromoted: 0, schemas.StatusDeclined: 0, schemas.StatusFailed: 0}
		for _, c := range checkpoints {
			if groups.Has(c, name) && c.Kind == schemas.KindGenerator {
				endings[c.Status]++
			}
		}
		for status, count := range endings {
			emit(jobsMetric, counter, count, name, status)
		}
	}
	return nil
}

func share(used, budget float64) float64 {
	if budget == 0 {
		return 0
	}
	return used / budget
}

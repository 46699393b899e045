package streams

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// The values of the records metric's outcome label.
const (
	outcomeDone    = "done"
	outcomeError   = "error"
	outcomeRetried = "retried"
	outcomeDead    = "dead"
)

type metrics struct {
	records, rebuilds *prometheus.CounterVec
	seconds           *prometheus.HistogramVec
	lag, paused       *prometheus.GaugeVec
}

// newMetrics takes a nil registerer too.
func newMetrics(registerer prometheus.Registerer) metrics {
	with, stage := promauto.With(registerer), []string{"stage"}
	return metrics{
		records: with.NewCounterVec(prometheus.CounterOpts{
			Name: "idiolect_stage_records_total", Help: "Records that a stage has handled, by outcome: done, error (answered with one), retried or dead.",
		}, []string{"stage", "outcome"}),
		rebuilds: with.NewCounterVec(prometheus.CounterOpts{
			Name: "idiolect_stage_rebuilds_total", Help: "Times that a stalled consumer was rebuilt.",
		}, stage),
		seconds: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "idiolect_stage_seconds", Help: "Time to handle a batch and have its outputs acknowledged.",
			Buckets: prometheus.ExponentialBuckets(0.002, 2.5, 15),
		}, stage),
		lag: with.NewGaugeVec(prometheus.GaugeOpts{
			Name: "idiolect_stage_lag", Help: "Offsets from the oldest unfinished record to the end, over this process's partitions.",
		}, stage),
		paused: with.NewGaugeVec(prometheus.GaugeOpts{
			Name: "idiolect_stage_paused", Help: "1 from a stage's pause until it is at work again.",
		}, stage),
	}
}

// begin makes a stage's series exist at zero, so that their first rise shows as one.
func (m metrics) begin(stage string) {
	for _, outcome := range []string{outcomeDone, outcomeError, outcomeRetried, outcomeDead} {
		m.records.WithLabelValues(stage, outcome)
	}
	m.rebuilds.WithLabelValues(stage)
	m.lag.WithLabelValues(stage).Set(0)
	m.paused.WithLabelValues(stage).Set(0)
}

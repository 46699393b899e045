package streams

import (
	"context"
	"slices"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// The headers of W3C Trace Context.
const (
	parentHeader = "traceparent"
	stateHeader  = "tracestate"

	maxTraceHeader = 512
)

// traceHeaders is a propagation.TextMapCarrier.
type traceHeaders struct{ parent, state string }

func (h *traceHeaders) Keys() []string { return []string{parentHeader, stateHeader} }

func (h *traceHeaders) Get(key string) string {
	if key == parentHeader {
		return h.parent
	}
	return h.state
}

func (h *traceHeaders) Set(key, value string) {
	switch {
	case len(value) > maxTraceHeader:
	case key == parentHeader:
		h.parent = value
	default:
		h.state = value
	}
}

func traceOf(ctx context.Context) (headers traceHeaders) {
	propagation.TraceContext{}.Inject(ctx, &headers)
	return headers
}

// spans has one span for each record of a batch, so that a record can be followed through the stages.
type spans struct {
	each  []trace.Span
	byKey map[string]trace.Span
}

// startSpans stops at the first if nothing is being traced: neither this process nor any record's producer.
func startSpans[In any](ctx context.Context, stage string, batch []*task[In]) spans {
	tracer := otel.Tracer("github.com/idiolect/idiolect/streams")
	traced := slices.ContainsFunc(batch, func(t *task[In]) bool { return t.record.trace.parent != "" })
	s := spans{byKey: map[string]trace.Span{}}
	for _, t := range batch {
		record := &t.record
		_, span := tracer.Start(propagation.TraceContext{}.Extract(ctx, &record.trace), stage, trace.WithSpanKind(trace.SpanKindConsumer))
		if span.IsRecording() {
			span.SetAttributes(
				attribute.String("messaging.system", "kafka"), attribute.String("messaging.destination.name", record.Topic),
				attribute.Int("messaging.kafka.partition", record.Partition), attribute.Int64("messaging.kafka.offset", record.Offset),
				attribute.Int("messaging.batch.message_count", len(batch)))
		}
		s.each, s.byKey[string(record.Key)] = append(s.each, span), span
		if !traced && !span.SpanContext().IsValid() {
			break
		}
	}
	return s
}

// parentOf finds the input that one of a batch's outputs came from: that with its key, else that
// in its place if each input gave one output, else the first.
func (s spans) parentOf(output Record, place, outputs int) traceHeaders {
	if len(s.each) == 1 && !s.each[0].SpanContext().IsValid() {
		return traceHeaders{}
	}
	span, ok := s.byKey[string(output.Key)]
	if !ok || len(output.Key) == 0 {
		if outputs != len(s.each) {
			place = 0
		}
		span = s.each[place]
	}
	if !span.SpanContext().IsValid() {
		return traceHeaders{}
	}
	return traceOf(trace.ContextWithSpan(context.Background(), span))
}

func (s spans) end(err error) {
	for _, span := range s.each {
		if err != nil && span.IsRecording() {
			span.SetStatus(codes.Error, err.Error())
		}
		span.End()
	}
}

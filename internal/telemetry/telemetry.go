// Package telemetry sets up this process's logs and traces. Nothing is sent anywhere that the user has not named.
package telemetry

import (
	"context"
	"log"
	"log/slog"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/telemetry/progress"
)

// Start returns a function that sends the traces that are still buffered.
func Start(ctx context.Context, settings config.Telemetry) (flush func(), err error) {
	var level slog.Level
	if err := level.UnmarshalText([]byte(settings.LogLevel)); err != nil {
		return nil, err
	}
	log.SetOutput(progress.Above(os.Stderr))
	if slog.SetLogLoggerLevel(level); settings.LogFormat == "json" {
		slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level})))
	}

	var options []otlptracehttp.Option
	if settings.TraceEndpoint != "" {
		base := strings.TrimSuffix(strings.TrimRight(settings.TraceEndpoint, "/"), "/v1/traces")
		options = append(options, otlptracehttp.WithEndpointURL(base+"/v1/traces"))
	} else if os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT")+os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") == "" {
		return func() {}, nil
	}
	exporter, err := otlptracehttp.New(ctx, options...)
	if err != nil {
		return nil, err
	}
	service, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "idiolect")), resource.WithFromEnv())
	if err != nil {
		return nil, err
	}
	provider := sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(service))
	otel.SetTracerProvider(provider)
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { slog.Warn("cannot send traces", "cause", err) }))
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		_ = provider.Shutdown(ctx) // the handler has logged it
	}, nil
}

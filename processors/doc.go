// Package processors holds one package per stage of the stream. Each is a function from typed
// events to typed events, declares the small interfaces that it needs, and knows nothing of Kafka.
package processors

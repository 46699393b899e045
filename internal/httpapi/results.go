package httpapi

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/processors/serve"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

const (
	heartbeat = 15 * time.Second
	// writePatience is how long a client may leave an event unread.
	writePatience = time.Minute
)

// request leaves the work to the serve stage, whose result goes to every subscriber.
func (a api) request(w http.ResponseWriter, r *http.Request) error {
	request, err := decodeTransfer(r)
	if err != nil {
		return err
	}
	if err := serve.Check(request); err != nil {
		return invalid(err)
	}
	request.ID = cmp.Or(request.ID, rand.Text())
	return answer(w, http.StatusAccepted, map[string]string{"id": request.ID}, topics.TransferRequests.Publish(r.Context(), a.Kafka, request))
}

// results streams the results topic. An event's id holds each partition's next offset, so a client that comes back misses nothing.
func (a api) results(w http.ResponseWriter, r *http.Request) error {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(a.stopping, cancel)()
	position, err := topics.TransferResults.Ends(ctx, a.Kafka)
	if err != nil {
		return refusal{errorUnavailable, err}
	}
	style := r.URL.Query().Get("style")
	if err := resume(position, r.Header.Get("Last-Event-ID")); err != nil {
		return invalid(err)
	} else if err := schemas.CheckStyle(style); style != "" && err != nil {
		return invalid(err)
	}
	chunks := make(chan streams.Chunk[schemas.TransferResult])
	view := topics.TransferResults.FollowFrom(a.Kafka, slices.Clone(position), func(chunk streams.Chunk[schemas.TransferResult]) (int64, error) {
		select {
		case chunks <- chunk:
		case <-ctx.Done():
		}
		return chunk.Next, nil
	})
	defer view.Close()
	defer cancel() // first, or Close would wait for a chunk to be taken
	events := openEvents(w)
	for err := events.send("id: " + eventID(position)); err == nil; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(heartbeat):
			err = events.send("id: " + eventID(position))
		case chunk := <-chunks:
			for _, entry := range chunk.Entries {
				if position[chunk.Partition] = entry.Offset + 1; err == nil && (style == "" || entry.Event.Style == style) {
					err = events.data("id: "+eventID(position)+"\n", entry.Event)
				}
			}
		}
	}
	return nil
}

func eventID(position []int64) string {
	return strings.Trim(strings.ReplaceAll(fmt.Sprint(position), " ", "."), "[]")
}

// resume moves the ends back to where an event's id says.
func resume(ends []int64, id string) error {
	if id == "" {
		return nil
	}
	parts := strings.Split(id, ".")
	for i, part := range parts {
		offset, err := strconv.ParseInt(part, 10, 64)
		if err != nil || len(parts) != len(ends) || offset < 0 || offset > ends[i] {
			return errors.New("the Last-Event-ID is not one of this stream's: leave it out to start from now")
		}
		ends[i] = offset
	}
	return nil
}

// events writes server-sent events.
type events struct {
	w       http.ResponseWriter
	control *http.ResponseController
}

func openEvents(w http.ResponseWriter) events {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("X-Accel-Buffering", "no")
	e := events{w, http.NewResponseController(w)}
	_ = e.control.SetReadDeadline(time.Time{}) // whose passing would end the request
	return e
}

func (e events) send(lines string) error {
	_ = e.control.SetWriteDeadline(time.Now().Add(writePatience))
	if _, err := fmt.Fprint(e.w, lines, "\n\n"); err != nil {
		return err
	}
	return e.control.Flush()
}

func (e events) data(before string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return e.send(before + "data: " + string(data))
}

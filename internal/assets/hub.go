package assets

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/idiolect/idiolect/internal/durable"
	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/telemetry/progress"
)

const (
	stallLimit = 5 * time.Minute  // ends a transfer that has stopped without closing
	hubDelay   = 10 * time.Second // before a stage tries a hub that is down again
)

// nextPage takes only the query, since a mirror's links name the hub that it mirrors.
var nextPage = regexp.MustCompile(`<[^>?]*\?([^>]+)>; *rel="next"`)

type hubFile struct {
	Path string
	Size int64
	LFS  struct{ OID string } // the SHA-256 of a large file
}

// listRepository returns a model's current commit and the files in it.
func listRepository(ctx context.Context, name string) (revision string, files []hubFile, err error) {
	var model struct{ SHA string }
	err = get(ctx, "api/models/"+name, func(_ http.Header, body io.Reader) error { return json.NewDecoder(body).Decode(&model) })
	for query := "recursive=true"; err == nil && query != ""; {
		err = get(ctx, "api/models/"+name+"/tree/"+model.SHA+"?"+query, func(header http.Header, body io.Reader) error {
			var page []hubFile
			err := json.NewDecoder(body).Decode(&page)
			if files, query = append(files, page...), ""; nextPage.MatchString(header.Get("Link")) {
				query = nextPage.FindStringSubmatch(header.Get("Link"))[1]
			}
			return err
		})
	}
	return model.SHA, files, err
}

func download(ctx context.Context, path string, file hubFile, target string, out io.Writer) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	part, err := os.Create(target + ".part")
	if err != nil {
		return err
	}
	sum := sha256.New()
	sink := io.MultiWriter(part, sum)
	if file.Size > 1<<22 {
		bar := progress.Bytes(out, "  "+file.Path, file.Size)
		defer bar.Close()
		sink = io.MultiWriter(sink, bar)
	}
	err = get(ctx, path, func(_ http.Header, body io.Reader) error {
		_, err := io.Copy(sink, body)
		return err
	})
	if err = errors.Join(err, part.Close()); err != nil {
		return fmt.Errorf("%s: %w", file.Path, err)
	}
	if want := file.LFS.OID; want != "" && want != hex.EncodeToString(sum.Sum(nil)) {
		return fault.Lacking(hubDelay, fmt.Errorf("%s arrived damaged, so try again", file.Path))
	}
	return durable.Rename(part.Name(), target)
}

// get honours HF_ENDPOINT and HF_TOKEN, as Hugging Face's own clients do.
func get(ctx context.Context, path string, read func(http.Header, io.Reader) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(stallLimit, func() { cancel(errors.New("the transfer stalled")) })
	defer watchdog.Stop()

	endpoint := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint+"/"+path, nil)
	if err != nil {
		return err
	}
	if token := os.Getenv("HF_TOKEN"); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fault.Lacking(hubDelay, fmt.Errorf("%w, so check the network", err))
	}
	defer func() { _ = response.Body.Close() }()
	if code := response.StatusCode; code >= http.StatusInternalServerError || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout {
		return fault.Lacking(hubDelay, fmt.Errorf("%s answered %s, so try again later", endpoint, response.Status))
	} else if code != http.StatusOK {
		return fmt.Errorf("%s answered %s, so check the name, and set HF_TOKEN if the model is private", endpoint, response.Status)
	}
	return read(response.Header, watched{response.Body, watchdog})
}

// watched resets a watchdog on every read.
type watched struct {
	reader   io.Reader
	watchdog *time.Timer
}

func (w watched) Read(p []byte) (int, error) {
	w.watchdog.Reset(stallLimit)
	n, err := w.reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fault.Lacking(hubDelay, fmt.Errorf("%w, so check the network", err))
	}
	return n, err
}

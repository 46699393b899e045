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
	err = get(ctx, "api/models/"+name, 0, func(_ http.Header, body io.Reader) error { return json.NewDecoder(body).Decode(&model) })
	for query := "recursive=true"; err == nil && query != ""; {
		err = get(ctx, "api/models/"+name+"/tree/"+model.SHA+"?"+query, 0, func(header http.Header, body io.Reader) error {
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
	part, err := os.OpenFile(target+".part", os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	sum := sha256.New()
	kept, err := io.Copy(sum, part)
	if file.LFS.OID == "" || kept >= file.Size { // only a sum shows that what a broken download left is of this file
		kept = 0
	}
	err = cmp.Or(err, get(ctx, path, kept, func(header http.Header, body io.Reader) (err error) {
		if header.Get("Content-Range") == "" {
			sum.Reset()
			kept, err = 0, part.Truncate(0)
		}
		sink := io.MultiWriter(part, sum)
		if file.Size > 1<<22 {
			bar := progress.Bytes(out, "  "+file.Path, file.Size-kept)
			defer bar.Close()
			sink = io.MultiWriter(sink, bar)
		}
		_, copied := io.Copy(sink, body)
		return cmp.Or(err, copied)
	}))
	if err = errors.Join(err, part.Close()); err != nil {
		return fmt.Errorf("%s: %w", file.Path, err)
	}
	if want := file.LFS.OID; want != "" && want != hex.EncodeToString(sum.Sum(nil)) {
		return fault.Lacking(hubDelay, errors.Join(fmt.Errorf("%s arrived damaged, so try again", file.Path), os.Remove(part.Name())))
	}
	return durable.Rename(part.Name(), target)
}

// token is found where Hugging Face's own clients look.
func token() string {
	user, _ := os.UserHomeDir()
	home := cmp.Or(os.Getenv("HF_HOME"), filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(user, ".cache")), "huggingface"))
	kept, _ := os.ReadFile(cmp.Or(os.Getenv("HF_TOKEN_PATH"), filepath.Join(home, "token")))
	return strings.TrimSpace(cmp.Or(os.Getenv("HF_TOKEN"), string(kept)))
}

// get honours HF_ENDPOINT, and asks for the bytes from an offset on.
func get(ctx context.Context, path string, offset int64, read func(http.Header, io.Reader) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(stallLimit, func() { cancel(errors.New("the transfer stalled")) })
	defer watchdog.Stop()

	endpoint := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint+"/"+path, nil)
	if err != nil {
		return err
	}
	if token := token(); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fault.Lacking(hubDelay, fmt.Errorf("%w, so check the network", err))
	}
	defer func() { _ = response.Body.Close() }()
	if code := response.StatusCode; code >= http.StatusInternalServerError || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout {
		return fault.Lacking(hubDelay, fmt.Errorf("%s answered %s, so try again later", endpoint, response.Status))
	} else if code != http.StatusOK && code != http.StatusPartialContent {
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

package checkpoints

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// transferTimeout only ends a transfer that has hung.
const transferTimeout = 30 * time.Minute

var amazons = regexp.MustCompile(`\.(amazonaws\.com(\.cn)?|api\.aws)$`)

// bucket is a prefix in S3-compatible storage. It is checked by SHA-256 sums, so nothing in it is trusted.
type bucket struct {
	client       *minio.Client
	name, prefix string
}

func openBucket(location, endpoint string) (*bucket, error) {
	name, prefix, _ := strings.Cut(strings.Trim(location, "/")+"/", "/")
	address, err := url.Parse(cmp.Or(endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"))
	if err != nil || address.Host == "" {
		return nil, errors.New("checkpoints.endpoint must look like https://host:port")
	}
	providers := []credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}
	if amazons.MatchString(address.Hostname()) { // only Amazon's own service has roles, which are asked for at a metadata address
		providers = append(providers, &credentials.IAM{})
	}
	client, err := minio.New(address.Host, &minio.Options{
		Creds: credentials.NewChainCredentials(providers), Secure: address.Scheme == "https", MaxRetries: 3,
		Region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
	})
	if err != nil {
		return nil, fmt.Errorf("checkpoints.endpoint cannot be used: %w", err)
	}
	return &bucket{client, name, prefix}, nil
}

func (b *bucket) String() string { return "s3://" + b.name + "/" + b.prefix }

// refused reports whether the server answered that the request cannot succeed as things are set up.
func refused(err error) bool {
	answer, ok := errors.AsType[minio.ErrorResponse](err)
	return ok && answer.StatusCode/100 == 4 && answer.StatusCode != http.StatusTooManyRequests && answer.StatusCode != http.StatusRequestTimeout
}

func (b *bucket) put(ctx context.Context, key, file string) error {
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	_, err := b.client.FPutObject(ctx, b.name, b.prefix+key, file, minio.PutObjectOptions{ContentType: "application/octet-stream"})
	return err
}

// get replaces a file with an object, or gives fs.ErrNotExist.
func (b *bucket) get(ctx context.Context, key, file string) error {
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	object, _, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, b.prefix+key, minio.GetObjectOptions{})
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return fs.ErrNotExist
	} else if err != nil {
		return err
	}
	defer func() { _ = object.Close() }()
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	// The client's FGetObject appends to one partial file, which two processes of a home would both write.
	partial, err := renameio.NewPendingFile(file, renameio.WithTempDir(filepath.Dir(file)))
	if err != nil {
		return err
	}
	defer func() { _ = partial.Cleanup() }()
	if _, err := io.Copy(partial, object); err != nil {
		return err
	}
	return partial.CloseAtomicallyReplace()
}

func (b *bucket) remove(ctx context.Context, key string) error {
	return b.client.RemoveObject(ctx, b.name, b.prefix+key, minio.RemoveObjectOptions{})
}

// folders lists the names at the top of the store that start alike.
func (b *bucket) folders(ctx context.Context, start string) (names []string, _ error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.prefix + start}) {
		if object.Err != nil {
			return nil, object.Err
		}
		names = append(names, path.Base(object.Key))
	}
	return names, ctx.Err()
}

package checkpoints

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/schemas"
)

func TestPublishFindAndVerify(t *testing.T) {
	check := testkit.Check
	store, err := Open("file://"+t.TempDir(), "", "")
	ctx := t.Context()
	check(t, err)
	planned := schemas.Checkpoint{Job: "s-0001", Kind: schemas.KindGenerator, Digest: "d1-00"}
	work, release, err := store.Workspace(t.Context(), planned)
	check(t, err)
	out := filepath.Join(work, "out")
	check(t, os.CopyFS(out, fstest.MapFS{"model.onnx": {Data: []byte("abc")}, "weights/model.safetensors": {Data: []byte("w")}}))
	if _, found, _ := store.Find(ctx, planned); found {
		t.Error("an unpublished checkpoint was found")
	}
	published, err := store.Publish(ctx, out, planned)
	check(t, err)
	release(false)

	abc := schemas.File{Path: "model.onnx", Size: 3, SHA256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"}
	if found, _, _ := store.Find(ctx, planned); published.Files[0] != abc || !reflect.DeepEqual(found, published) {
		t.Errorf("published %+v, found %+v", published, found)
	}
	dir, err := store.Verify(ctx, published, false)
	check(t, err)

	escaping := published
	escaping.Files = []schemas.File{{Path: "../" + published.ID + "/model.onnx", Size: 3, SHA256: abc.SHA256}}
	if _, err := store.Verify(ctx, escaping, false); err == nil {
		t.Error("a path outside the checkpoint was accepted")
	}
	check(t, os.WriteFile(filepath.Join(dir, "model.onnx"), []byte("abd"), 0o600))
	if _, err := store.Verify(ctx, published, false); !errors.Is(err, ErrDamaged) {
		t.Errorf("an altered file: %v", err)
	}
	_, err = store.Verify(ctx, published, true)
	check(t, err)
}

func TestOnlyABucketsCacheIsTrimmed(t *testing.T) {
	kept := []string{"s-0002-0000abcd", "s-0001-0001-0000abcd", "t-0001-0000abcd"}
	old := []string{"s-0001-0000abcd", ".work/s-0001-generator-d1-00"}
	for _, b := range []*bucket{nil, new(bucket)} {
		store := Store{t.TempDir(), b}
		for _, name := range slices.Concat(kept, old) {
			testkit.Check(t, os.MkdirAll(filepath.Join(store.dir, name), 0o700))
		}
		store.trimCache(schemas.Checkpoint{Model: "s", Job: "s-0004"})
		for _, name := range slices.Concat(kept, old) {
			if _, err := os.Stat(filepath.Join(store.dir, name)); (err == nil) != (b == nil || slices.Contains(kept, name)) {
				t.Errorf("with a bucket %v, %s: %v", b != nil, name, err)
			}
		}
	}
}

func TestPruningNeedsOnlyTheUsualRightsAndErasingMore(t *testing.T) {
	var deleted []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { // a stand-in for S3
		switch query := r.URL.Query(); {
		case query.Has("versioning") || query.Has("uploads"):
			w.WriteHeader(http.StatusForbidden)
		case r.Method == http.MethodDelete:
			deleted = append(deleted, r.URL.Path)
			w.WriteHeader(http.StatusNoContent)
		default:
			_, _ = io.WriteString(w, "<ListBucketResult><Contents><Key>old/model.json</Key></Contents></ListBucketResult>")
		}
	}))
	defer server.Close()
	t.Setenv("AWS_REGION", "here")
	store, err := Open("s3://models", server.URL, t.TempDir())
	if err == nil {
		err = store.Shed(t.Context(), []schemas.Checkpoint{{ID: "old"}})
	}
	if err != nil || len(deleted) != 1 {
		t.Errorf("pruning deleted %v: %v", deleted, err)
	}
	if store.Remove(t.Context(), func(string, string) bool { return true }) == nil {
		t.Error("erasing claims to have deleted versions that it may not see")
	}
	for host, want := range map[string]bool{"s3-fips.us-east-1.amazonaws.com": true, "bucket.vpce-1.s3.eu-west-1.vpce.amazonaws.com": true, "amazonaws.com.example": false} {
		if amazons.MatchString(host) != want {
			t.Errorf("%s has roles: %v", host, !want)
		}
	}
}

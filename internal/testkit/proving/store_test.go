//go:build proving

package proving

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/minio/minio-go/v7"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/model/checkpoints"
	"github.com/idiolect/idiolect/schemas"
)

func TestPlatformS3(t *testing.T) {
	address, bucket := seaweed(t)
	server, ctx := newLink(t, address), t.Context()
	t.Setenv("AWS_ACCESS_KEY_ID", "idiolect")
	machine := func(url, secret string) checkpoints.Store {
		t.Setenv("AWS_SECRET_ACCESS_KEY", secret)
		store, err := checkpoints.Open(url, "http://"+server.address, t.TempDir())
		check(t, err)
		return store
	}
	for url, secret := range map[string]string{"s3://models/a": "secret-but-wrong", "s3://absent": s3Secret} {
		if err := machine(url, secret).Check(ctx); !fault.NeedsUser(err) || strings.Contains(err.Error(), secret) {
			t.Errorf("%s: %v", url, err)
		}
	}
	fresh := func() checkpoints.Store { return machine("s3://models/a", s3Secret) }
	planned := schemas.Checkpoint{Job: "s-0001", Kind: schemas.KindGenerator, Digest: "d1-00"}

	dir, release, err := fresh().Workspace(ctx, planned)
	check(t, err)
	check(t, os.CopyFS(dir, fstest.MapFS{checkpoints.ResumeFile: {Data: []byte("halfway")}}))
	release(true)
	second := fresh()
	dir, release, err = second.Workspace(ctx, planned)
	check(t, err)
	if state, _ := os.ReadFile(filepath.Join(dir, checkpoints.ResumeFile)); string(state) != "halfway" {
		t.Errorf("another machine resumes from %q", state)
	}
	large := make([]byte, 40<<20) // goes in several parts
	check(t, os.CopyFS(filepath.Join(dir, "out"), fstest.MapFS{"model.onnx": {Data: []byte("abc")}, "weights/model.safetensors": {Data: large}}))
	server.cut(true)
	if _, err := second.Publish(ctx, filepath.Join(dir, "out"), planned); !fault.Passes(err) {
		t.Errorf("with the server down: %v", err)
	}
	server.cut(false)
	published, err := second.Publish(ctx, filepath.Join(dir, "out"), planned)
	check(t, err)
	release(false)

	found, ok, err := fresh().Find(ctx, planned)
	if !ok || found.ID != published.ID || len(found.Files) != 2 {
		t.Fatalf("found %+v, %v", found, err)
	}
	_, err = fresh().Verify(ctx, found, true)
	check(t, err)
	_, err = bucket.PutObject(ctx, "models", "a/"+found.ID+"/model.onnx", strings.NewReader("abd"), 3, minio.PutObjectOptions{})
	check(t, err)
	if _, err := fresh().Verify(ctx, found, false); !errors.Is(err, checkpoints.ErrDamaged) {
		t.Errorf("an altered file: %v", err)
	}
	found.Files[0].Path = "../../outside"
	if _, err := fresh().Verify(ctx, found, false); err == nil || !strings.Contains(err.Error(), "no file inside") {
		t.Errorf("a path out of the checkpoint: %v", err)
	}
}

func TestPlatformTrainsOnAfterNaNAndFromADamagedParent(t *testing.T) {
	s := newSite(t, nil, newTeacher(t, 0))
	s.ingest("pirate", 1, 40, "--wait")
	first := strings.TrimSpace(s.run("train", "--style", "pirate"))
	s.fails("diverged", "train", "--style", "pirate", "--set", "train.base="+poisonedBase(t))
	if got := s.status().Styles["pirate"]; *got.Checkpoint != first {
		t.Errorf("after a job that diverged: %+v", got)
	}
	check(t, os.Truncate(filepath.Join(s.home, "checkpoints", first, "weights", "model.safetensors"), 10))
	printed, err := s.command(s.home, "train", "--style", "pirate").CombinedOutput()
	if err != nil || !strings.Contains(string(printed), "starting over from") || *s.status().Styles["pirate"].Checkpoint == first {
		t.Errorf("from a damaged parent: %v\n%s", err, printed)
	}
}

// poisonedBase is the stand-in generator with NaN for its last weights.
func poisonedBase(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "base")
	check(t, os.CopyFS(dir, os.DirFS(models(t, "generator"))))
	weights, err := os.ReadFile(filepath.Join(dir, "model.safetensors"))
	check(t, err)
	copy(weights[len(weights)/2&^3:], strings.Repeat("\xff", len(weights)))
	check(t, os.WriteFile(filepath.Join(dir, "model.safetensors"), weights, 0o600))
	return dir
}

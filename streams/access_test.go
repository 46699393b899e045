package streams

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// lists has kcat ask for the topics, and reports whether it got them.
func lists(t *testing.T, c *Client, user *syscall.Credential, login ...string) bool {
	t.Helper()
	brokers, err := c.Brokers(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	args := []string{"-L", "-m", "3", "-b", brokers[0]}
	if len(login) > 0 {
		args = append(args, "-X", "security.protocol=SASL_PLAINTEXT", "-X", "sasl.mechanism="+login[0], "-X", "sasl.username=reader", "-X", "sasl.password="+login[1])
	}
	kcat := exec.CommandContext(t.Context(), "kcat", args...)
	kcat.Dir, kcat.SysProcAttr = "/", &syscall.SysProcAttr{Credential: user}
	printed, err := kcat.Output()
	if kcat.ProcessState == nil {
		t.Fatalf("this test needs kcat: %v", err)
	}
	return strings.Contains(string(printed), "diary")
}

func TestTheEmbeddedBrokerIsItsOwnersUntilItHasALogin(t *testing.T) {
	t.Parallel()
	dir, diary := t.TempDir(), Topic[string]{Name: "diary"}
	open := func(config Config) *Client {
		config.Dir = dir
		c, err := Open(t.Context(), config, diary)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = c.Close() })
		return c
	}
	if _, err := Open(context.Background(), Config{Dir: dir, Listen: "0.0.0.0:0"}); err == nil || !strings.Contains(err.Error(), "needs a login") {
		t.Fatalf("a network address without a login gives %v", err)
	}
	c := open(Config{Listen: "127.0.0.1:0"})
	if !lists(t, c, nil) {
		t.Error("its owner is kept out")
	}
	var other *syscall.Credential
	if os.Geteuid() == 0 { // nobody else can start a program as another user
		if other = (&syscall.Credential{Uid: 65534, Gid: 65534}); lists(t, c, other) {
			t.Error("another user gets in")
		}
	}
	_ = c.Close()

	_ = open(Config{Login: Login{"reader", "an old one"}}).Close()
	c = open(Config{Login: Login{"reader", "open sesame"}})
	if !lists(t, c, other, "PLAIN", "open sesame") || !lists(t, c, other, "SCRAM-SHA-512", "open sesame") {
		t.Error("the login does not open it")
	}
	if lists(t, c, other, "PLAIN", "an old one") || lists(t, c, nil) {
		t.Error("it opens without the login")
	}
	joined := open(Config{})
	_ = c.Close()
	if err := joined.Write(t.Context(), Record{Topic: diary.Name, Value: []byte("x")}); err != nil || !lists(t, joined, nil) {
		t.Errorf("a client of its folder does not take over: %v", err)
	}
}

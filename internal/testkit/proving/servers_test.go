//go:build proving

package proving

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// cluster is Apache Kafka in KRaft mode, each node a broker and a controller.
type cluster struct {
	t         testing.TB
	addresses []string
	configs   []string
	nodes     []*process
}

// newCluster formats the nodes and starts none. Each gets the extra listeners, properties and arguments for formatting.
func newCluster(t testing.TB, size int, listeners, properties string, formatting ...string) *cluster {
	c := &cluster{t: t, nodes: make([]*process, size)}
	var controllers, voters []string
	for i := range size {
		c.addresses = append(c.addresses, fmt.Sprint("127.0.0.1:", freePort()))
		controllers = append(controllers, fmt.Sprint("127.0.0.1:", freePort()))
		voters = append(voters, fmt.Sprint(i, "@", controllers[i]))
	}
	for i := range size {
		dir := t.TempDir()
		c.configs = append(c.configs, filepath.Join(dir, "server.properties"))
		check(t, os.WriteFile(c.configs[i], fmt.Appendf(nil, `process.roles=broker,controller
node.id=%d
controller.quorum.voters=%s
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://%s,CONTROLLER://%s%s
log.dirs=%s/data
offsets.topic.replication.factor=%[7]d
offsets.topic.num.partitions=3
transaction.state.log.replication.factor=%[7]d
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
group.initial.rebalance.delay.ms=0
log.cleaner.dedupe.buffer.size=8388608
%s`, i, strings.Join(voters, ","), c.addresses[i], controllers[i], listeners, dir, size, properties), 0o600))
		output(t, c.java(append([]string{"kafka.tools.StorageTool", "format", "--cluster-id", "aWRpb2xlY3QtdGVzdC0wMQ", "--config", c.configs[i]}, formatting...)...))
	}
	return c
}

func (c *cluster) java(args ...string) *exec.Cmd {
	jars := need(c.t, "IDIOLECT_TEST_KAFKA_JARS")
	return exec.Command("java", append([]string{"-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", jars + "/*"}, args...)...)
}

// up starts the nodes that are not running.
func (c *cluster) up() *cluster {
	for i, node := range c.nodes {
		if node == nil || !node.running() {
			c.nodes[i] = start(c.t, c.java("kafka.Kafka", c.configs[i]))
		}
	}
	for i, address := range c.addresses {
		eventually(c.t, "a broker", func() bool {
			if !c.nodes[i].running() { // as when the controller still has the node's last life on record
				c.t.Logf("broker %d ended while starting: %.300s", i, c.nodes[i].output())
				c.nodes[i] = start(c.t, c.java("kafka.Kafka", c.configs[i]))
			}
			return listening(address)
		})
	}
	return c
}

// apicurio starts Apicurio Registry, in memory, and returns the address at which it speaks Confluent's API.
func apicurio(t testing.TB) string {
	port := fmt.Sprint(freePort())
	server := start(t, exec.Command("java", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
		"-Dquarkus.http.host=127.0.0.1", "-Dquarkus.http.port="+port, "-jar", need(t, "IDIOLECT_TEST_APICURIO")))
	server.await(t, "Listening on")
	return "http://127.0.0.1:" + port + "/apis/ccompat/v7"
}

const s3Secret = "secret-of-the-bucket"

// seaweed starts SeaweedFS with a bucket named models, and returns its S3 address.
func seaweed(t testing.TB) (address string, client *minio.Client) {
	dir := t.TempDir()
	identities := filepath.Join(dir, "s3.json")
	check(t, os.WriteFile(identities, []byte(`{"identities":[{"name":"idiolect","actions":["Admin","Read","Write","List"],
		"credentials":[{"accessKey":"idiolect","secretKey":"`+s3Secret+`"}]}]}`), 0o600))
	args := []string{
		"server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-dir=" + dir, "-master.telemetry=false", "-master.peers=none",
		"-master.volumeSizeLimitMB=64", "-volume.max=64", "-s3", "-s3.config=" + identities, "-s3.port.iceberg=0",
	}
	for _, service := range []string{"master", "volume", "filer", "s3"} {
		port := freePort()
		args, address = append(args, fmt.Sprint("-", service, ".port=", port), fmt.Sprint("-", service, ".port.grpc=", freePort())), fmt.Sprint("127.0.0.1:", port)
	}
	command := exec.Command(need(t, "IDIOLECT_TEST_WEED"), args...)
	command.Dir = dir
	server := start(t, command)
	client, err := minio.New(address, &minio.Options{Creds: credentials.NewStaticV4("idiolect", s3Secret, ""), MaxRetries: 1})
	check(t, err)
	eventually(t, "SeaweedFS", func() bool {
		if !server.running() {
			t.Fatal(server.output())
		}
		return client.MakeBucket(t.Context(), "models", minio.MakeBucketOptions{}) == nil
	})
	return address, client
}

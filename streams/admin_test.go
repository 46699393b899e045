package streams

import (
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestARefusedTopicSettingIsNoOutage(t *testing.T) {
	for refused, works := range map[string]bool{leastInSync: true, "retention.ms": false} {
		cluster := kfake.MustCluster() // with this policy, a stand-in for a hosted one
		t.Cleanup(cluster.Close)
		cluster.ControlKey(int16(kmsg.CreateTopics), func(request kmsg.Request) (kmsg.Response, error, bool) {
			cluster.KeepControl()
			response := request.ResponseKind().(*kmsg.CreateTopicsResponse)
			for _, topic := range request.(*kmsg.CreateTopicsRequest).Topics {
				for _, config := range topic.Configs {
					if config.Name == refused {
						response.Topics = append(response.Topics, kmsg.CreateTopicsResponseTopic{Topic: topic.Topic, ErrorCode: kerr.PolicyViolation.Code})
					}
				}
			}
			return response, nil, len(response.Topics) > 0
		})
		c, err := Open(t.Context(), Config{Brokers: cluster.ListenAddrs(), Patient: true}, Topic[string]{Name: "diary"})
		if err == nil {
			_ = c.Close()
		}
		if (err == nil) != works || err != nil && !strings.Contains(err.Error(), "what the cluster allows") {
			t.Errorf("without %s: %v", refused, err)
		}
	}
}

package kafka

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"
	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/segmentio/kafka-go/sasl/scram"
	franz "github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/aws"
	"github.com/twmb/franz-go/pkg/sasl/oauth"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/idiolect/idiolect/internal/config"
)

func login(c config.Kafka) (sasl.Mechanism, error) {
	algorithm := scram.SHA512
	switch c.Login() {
	case "":
		return nil, nil
	case "plain":
		return plain.Mechanism{Username: c.KafkaUsername, Password: c.KafkaPassword}, nil
	case "oauthbearer":
		return borrowed{bearer(c)}, nil
	case "aws-msk-iam":
		return borrowed{amazon()}, nil
	case "scram-sha-256":
		algorithm = scram.SHA256
	}
	mechanism, err := scram.Mechanism(algorithm, c.KafkaUsername, c.KafkaPassword)
	if err != nil { // which quotes the password
		return nil, fmt.Errorf("kafka.username or kafka.password holds a character that %s does not allow", c.KafkaSASL)
	}
	return mechanism, nil
}

// bearer asks for a new token when the last is about to expire, and reads a file for each connection.
func bearer(c config.Kafka) franz.Mechanism {
	extensions := map[string]string{}
	for _, extension := range c.KafkaExtensions {
		name, value, _ := strings.Cut(extension, "=")
		extensions[name] = value
	}
	client := clientcredentials.Config{ClientID: c.KafkaUsername, ClientSecret: c.KafkaPassword, TokenURL: c.KafkaTokenURL, Scopes: c.KafkaScopes}
	tokens := client.TokenSource(context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Timeout: 10 * time.Second}))
	return oauth.Oauth(func(context.Context) (oauth.Auth, error) {
		if path, ok := strings.CutPrefix(c.KafkaTokenURL, "file://"); ok {
			token, err := os.ReadFile(path)
			if err != nil {
				err = fmt.Errorf("kafka.token_url cannot be read (%s): %w", err.Error(), kafkago.SASLAuthenticationFailed)
			}
			return oauth.Auth{Token: strings.TrimSpace(string(token)), Extensions: extensions}, err
		}
		token, err := tokens.Token()
		if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok { // whose text may quote the secret
			if err = fmt.Errorf("kafka.token_url answers HTTP %d %.40s", refusal.Response.StatusCode, refusal.ErrorCode); refusal.Response.StatusCode < http.StatusTooManyRequests {
				err = fmt.Errorf("%w: %w", err, kafkago.SASLAuthenticationFailed)
			}
			return oauth.Auth{}, err
		} else if err != nil {
			return oauth.Auth{}, fmt.Errorf("kafka.token_url gives no token: %s", err.Error()) // unwrapped, so that it is not taken for a broker's fault
		}
		return oauth.Auth{Token: token.AccessToken, Extensions: extensions}, nil
	})
}

// amazon finds its keys as the checkpoint store does, and the region in a broker's name or AWS_REGION.
func amazon() franz.Mechanism {
	chain := credentials.NewChainCredentials([]credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}, &credentials.IAM{}})
	return aws.ManagedStreamingIAM(func(context.Context) (aws.Auth, error) {
		keys, err := chain.GetWithContext(nil)
		if err == nil && keys.AccessKeyID == "" {
			err = errors.New("found no credentials for Amazon: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or give this machine a role")
		}
		return aws.Auth{AccessKey: keys.AccessKeyID, SecretKey: keys.SecretAccessKey, SessionToken: keys.SessionToken, UserAgent: "idiolect"}, err
	})
}

// borrowed is one of franz-go's mechanisms, which kafka-go lacks.
type borrowed struct{ franz.Mechanism }

func (b borrowed) Start(ctx context.Context) (sasl.StateMachine, []byte, error) {
	broker := sasl.MetadataFromContext(ctx)
	session, first, err := b.Authenticate(ctx, net.JoinHostPort(broker.Host, strconv.Itoa(broker.Port)))
	return exchange{session}, first, err
}

type exchange struct{ franz.Session }

func (e exchange) Next(_ context.Context, challenge []byte) (bool, []byte, error) {
	return e.Challenge(challenge)
}

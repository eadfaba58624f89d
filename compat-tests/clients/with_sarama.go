// Drives sarama for OtherLanguagesTest: KAFKA_VERSION VERB ADDRESS TOPIC [CODEC | GROUP COUNT]
package main

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"strings"

	"github.com/Shopify/sarama"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

type printer struct{ count int }

func (printer) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (printer) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (p printer) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for i := 0; i < p.count; i++ {
		record := <-claim.Messages()
		if record.Value == nil {
			fmt.Printf("%s\n", record.Key)
		} else {
			fmt.Printf("%s=%s\n", record.Key, record.Value)
		}
		session.MarkMessage(record, "")
	}
	return nil
}

func produce(brokers []string, config *sarama.Config, topic, codec string) {
	config.Producer.Return.Successes = true
	config.Producer.Compression = map[string]sarama.CompressionCodec{
		"gzip":   sarama.CompressionGZIP,
		"snappy": sarama.CompressionSnappy,
		"lz4":    sarama.CompressionLZ4,
		"zstd":   sarama.CompressionZSTD,
	}[codec]
	producer := must(sarama.NewSyncProducer(brokers, config))
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		key, value, _ := strings.Cut(lines.Text(), "=")
		_, _, err := producer.SendMessage(&sarama.ProducerMessage{
			Topic: topic, Key: sarama.StringEncoder(key), Value: sarama.StringEncoder(value),
		})
		check(err)
	}
	check(producer.Close())
}

func pause(brokers []string, config *sarama.Config, topic string) {
	config.Producer.Return.Successes = true
	config.Producer.RequiredAcks = sarama.WaitForAll
	config.Producer.Idempotent = config.Version.IsAtLeast(sarama.V0_11_0_0)
	config.Net.MaxOpenRequests = 1
	producer := must(sarama.NewSyncProducer(brokers, config))
	for _, key := range []string{"a", "b"} {
		_, _, err := producer.SendMessage(&sarama.ProducerMessage{
			Topic: topic, Key: sarama.StringEncoder(key), Value: sarama.StringEncoder("1"),
		})
		check(err)
		fmt.Println("delivered")
		must(io.ReadAll(os.Stdin))
	}
	check(producer.Close())
}

func main() {
	config := sarama.NewConfig()
	config.Version = must(sarama.ParseKafkaVersion(os.Args[1]))
	if authority := os.Getenv("CA_FILE"); authority != "" {
		config.Net.TLS.Enable = true
		config.Net.TLS.Config = &tls.Config{RootCAs: x509.NewCertPool()}
		config.Net.TLS.Config.RootCAs.AppendCertsFromPEM(must(os.ReadFile(authority)))
		config.Net.SASL.Enable = true
		config.Net.SASL.User = os.Getenv("LOGIN_USER")
		config.Net.SASL.Password = os.Getenv("LOGIN_PASSWORD")
	}
	verb, brokers, topic := os.Args[2], os.Args[3:4], os.Args[4]
	switch verb {
	case "create":
		admin := must(sarama.NewClusterAdmin(brokers, config))
		check(admin.CreateTopic(topic, &sarama.TopicDetail{NumPartitions: 1, ReplicationFactor: 1}, false))
	case "produce":
		produce(brokers, config, topic, os.Args[5])
	case "pause":
		pause(brokers, config, topic)
	case "consume":
		config.Consumer.Offsets.Initial = sarama.OffsetOldest
		group := must(sarama.NewConsumerGroup(brokers, os.Args[5], config))
		check(group.Consume(context.Background(), []string{topic}, printer{must(strconv.Atoi(os.Args[6]))}))
		check(group.Close())
	}
}

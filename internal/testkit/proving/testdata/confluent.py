"""Writes a sentence and reads its pair with Confluent's own client: BROKERS REGISTRY PREFIX TEXT"""

import json
import sys

from confluent_kafka import Consumer, Producer
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

brokers, url, prefix, text = sys.argv[1:]
registry = SchemaRegistryClient({"url": url})
connection = {"bootstrap.servers": brokers, "enable.metrics.push": False}

# A schema of the producer's own: fewer fields, in another order, one of them optional.
fields = [{"name": "text", "type": "string"}, {"name": "style", "type": ["null", "string"]}]
schema = json.dumps({"type": "record", "name": "Sentence", "namespace": "idiolect", "fields": fields})
write = AvroSerializer(registry, schema)
producer = Producer({**connection, "transactional.id": prefix, "compression.type": "zstd"})
producer.init_transactions()
for sentence, end in (("This be aborted.", producer.abort_transaction), (text, producer.commit_transaction)):
    producer.begin_transaction()
    context = SerializationContext(prefix + "sentences", MessageField.VALUE)
    producer.produce(prefix + "sentences", write({"style": "pirate", "text": sentence}, context))
    producer.flush()
    end()

read = AvroDeserializer(registry)
consumer = Consumer({**connection, "group.id": prefix + "python", "auto.offset.reset": "earliest"})
consumer.subscribe([prefix + "pairs"])
while message := consumer.poll(120):
    pair = read(message.value(), SerializationContext(message.topic(), MessageField.VALUE))
    if pair["stylized"] == text:
        print(pair["neutral"])
        break
consumer.close()

# Workers follow the lag of the teacher's queue and of the requests. The limits on the teacher's rate are
# per worker, so divide the provider's by maxReplicaCount. Add a TriggerAuthentication for TLS or SASL.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: idiolect-worker
spec:
  scaleTargetRef: { kind: StatefulSet, name: idiolect-worker }
  minReplicaCount: 1
  maxReplicaCount: 12 # kafka.partitions
  triggers:
    - type: kafka
      metadata:
        bootstrapServersFromEnv: IDIOLECT_KAFKA_BROKERS
        consumerGroup: idiolect.invert
        topic: idiolect.accepted
        lagThreshold: "2000"
        offsetResetPolicy: earliest
        excludePersistentLag: "true" # more workers do not help a stage that has paused
    - type: kafka
      metadata:
        bootstrapServersFromEnv: IDIOLECT_KAFKA_BROKERS
        consumerGroup: idiolect.serve
        topic: idiolect.transfer.requests
        lagThreshold: "200"
        offsetResetPolicy: earliest
---
# A job's offset is committed when the job ends, so the GPU is held for exactly as long as there is one.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: idiolect-trainer
spec:
  scaleTargetRef: { kind: StatefulSet, name: idiolect-trainer }
  minReplicaCount: 0
  maxReplicaCount: 1
  triggers:
    - type: kafka
      metadata:
        bootstrapServersFromEnv: IDIOLECT_KAFKA_BROKERS
        consumerGroup: idiolect.finetune
        topic: idiolect.training.jobs
        lagThreshold: "1"
        offsetResetPolicy: earliest

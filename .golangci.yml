version: "2"
run:
  build-tags: [proving]
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nilnesserr, revive, unconvert]
  settings:
    misspell:
      ignore-rules: [cancelled]
    depguard:
      rules:
        processors:
          files: ["**/processors/*/*.go"]
          deny:
            - { pkg: github.com/segmentio/kafka-go, desc: a processor knows nothing of Kafka }
            - { pkg: github.com/idiolect/idiolect/streams, desc: a processor knows nothing of Kafka }
            - { pkg: github.com/idiolect/idiolect/processors, desc: processors meet only through events }
        streams:
          files: ["**/streams/*.go"]
          deny:
            - { pkg: github.com/idiolect/idiolect/schemas, desc: streams knows nothing of style }
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

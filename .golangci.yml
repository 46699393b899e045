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
            - { pkg: github.com/idiolect/idiolect/internal/state$, desc: a processor declares the interfaces that it needs }
            - { pkg: github.com/idiolect/idiolect/internal/state/topics, desc: a processor knows nothing of Kafka }
            - { pkg: github.com/idiolect/idiolect/processors, desc: processors meet only through events }
        streams:
          files: ["**/streams/*.go", "**/vectorstore/*.go"]
          deny:
            - { pkg: github.com/idiolect/idiolect/schemas, desc: it knows nothing of idiolect's events }
            - { pkg: github.com/idiolect/idiolect/processors, desc: it knows nothing of the stages }
        schemas:
          files: ["**/schemas/*.go", "!$test"]
          deny:
            - { pkg: github.com/idiolect/idiolect, desc: a subscriber imports schemas alone }
        kafka:
          files: ["$all", "!$test", "!**/streams/*.go", "!**/examples/**", "!**/internal/app/kafka.go"]
          deny:
            - { pkg: github.com/segmentio/kafka-go, desc: reach Kafka through streams }
            - { pkg: github.com/twmb/franz-go/pkg/kfake, desc: only streams knows which broker it has }
        wiring:
          files: ["$all", "!$test", "!**/cmd/idiolect/*.go", "!**/internal/httpapi/*.go"]
          deny:
            - { pkg: github.com/idiolect/idiolect/internal/app, desc: only the command and HTTP stand above the wiring }
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

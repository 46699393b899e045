version: "2"
run:
  build-tags: [proving]
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nilnesserr, revive, unconvert]
  settings:
    misspell:
      ignore-rules: [cancelled, eliminaste, eliminato] # the last two are Spanish and Italian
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
          files: ["$all", "!$test", "!**/streams/*.go", "!**/examples/**", "!**/internal/pipeline/kafka/login.go"]
          deny:
            - { pkg: github.com/segmentio/kafka-go, desc: reach Kafka through streams }
            - { pkg: github.com/twmb/franz-go/pkg/kfake, desc: only streams knows which broker it has }
        # A folder of internal imports only those that come after it here. Doctor and testkit stand above them all.
        app: { files: ["**/internal/{httpapi,forget,pairs,train,pipeline,eval,teacher,vectors,model,restyle,meaning,inference,style,telemetry,config,state,text,batching,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/app }] }
        httpapi: { files: ["**/internal/{forget,pairs,train,pipeline,eval,teacher,vectors,model,restyle,meaning,inference,style,telemetry,config,state,text,batching,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/httpapi }] }
        forget: { files: ["**/internal/{pairs,train,pipeline,eval,teacher,vectors,model,restyle,meaning,inference,style,telemetry,config,state,text,batching,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/forget }] }
        pairs: { files: ["**/internal/{train,pipeline,eval,teacher,vectors,model,restyle,meaning,inference,style,telemetry,config,state,text,batching,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/pairs }] }
        train: { files: ["**/internal/{pipeline,eval,teacher,vectors,model,restyle,meaning,inference,style,telemetry,config,state,text,batching,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/train }] }
        pipeline: { files: ["**/internal/{eval,teacher,vectors,model,restyle,meaning,inference,style,telemetry,config,state,text,batching,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/pipeline }] }
        eval: { files: ["**/internal/{teacher,vectors,model,restyle,meaning,inference,style,telemetry,config,state,text,batching,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/eval }] }
        teacher: { files: ["**/internal/{vectors,model,restyle,meaning,inference,style,telemetry,config,state,text,batching,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/teacher }] }
        vectors: { files: ["**/internal/{model,restyle,meaning,inference,style,telemetry,config,state,text,batching,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/vectors }] }
        model: { files: ["**/internal/{restyle,meaning,inference,style,telemetry,config,state,text,batching,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/model }] }
        restyle: { files: ["**/internal/{meaning,inference,telemetry,config,state,text,batching,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/restyle }] }
        meaning: { files: ["**/internal/{inference,telemetry,config,state,text,batching,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/meaning }] }
        inference: { files: ["**/internal/{style,telemetry,config,state,text,batching,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/inference }] }
        style: { files: ["**/internal/{telemetry,config,state,text,batching,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/style }] }
        telemetry: { files: ["**/internal/{config,state,text,batching,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/telemetry }] }
        config: { files: ["**/internal/{state,text,batching,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/config }] }
        state: { files: ["**/internal/{text,batching,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/state }] }
        text: { files: ["**/internal/{batching,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/text }] }
        batching: { files: ["**/internal/fault/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/batching }] }
        doctor: { files: ["**/internal/**", "!**/internal/testkit/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/doctor }, { pkg: github.com/idiolect/idiolect/internal/testkit }] }
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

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
        no-services: # a processor may use these libraries, and nothing else of the project
          files: ["**/processors/*/*.go", "!$test"]
          list-mode: lax
          deny: [{ pkg: github.com/idiolect/idiolect/internal, desc: a processor imports no service }]
          allow:
            - github.com/idiolect/idiolect/internal/fault
            - github.com/idiolect/idiolect/internal/kmeans
            - github.com/idiolect/idiolect/internal/meaning
            - github.com/idiolect/idiolect/internal/mining
            - github.com/idiolect/idiolect/internal/state/groups
            - github.com/idiolect/idiolect/internal/state/origins
            - github.com/idiolect/idiolect/internal/text
            - github.com/idiolect/idiolect/internal/vectors/sampling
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
        app: { files: ["**/internal/{httpapi,learn,forget,pairs,train,pipeline,mining,eval,teacher,vectors,model,restyle,meaning,inference,style,assets,telemetry,config,state,text,batching,durable,kmeans,lazy,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/app }] }
        httpapi: { files: ["**/internal/{learn,forget,pairs,train,pipeline,mining,eval,teacher,vectors,model,restyle,meaning,inference,style,assets,telemetry,config,state,text,batching,durable,kmeans,lazy,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/httpapi }] }
        learn: { files: ["**/internal/{forget,pairs,train,pipeline,mining,eval,teacher,vectors,model,restyle,meaning,inference,style,assets,telemetry,config,state,text,batching,durable,kmeans,lazy,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/learn }] }
        forget: { files: ["**/internal/{pairs,train,pipeline,mining,eval,teacher,vectors,model,restyle,meaning,inference,style,assets,telemetry,config,state,text,batching,durable,kmeans,lazy,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/forget }] }
        pairs: { files: ["**/internal/{train,pipeline,mining,eval,teacher,vectors,model,restyle,meaning,inference,style,assets,telemetry,config,state,text,batching,durable,kmeans,lazy,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/pairs }] }
        train: { files: ["**/internal/{pipeline,mining,eval,teacher,vectors,model,restyle,meaning,inference,style,assets,telemetry,config,state,text,batching,durable,kmeans,lazy,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/train }] }
        pipeline: { files: ["**/internal/{mining,eval,teacher,vectors,model,restyle,meaning,inference,style,assets,telemetry,config,state,text,batching,durable,kmeans,lazy,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/pipeline }] }
        mining: { files: ["**/internal/{eval,teacher,vectors,model,restyle,meaning,inference,style,assets,telemetry,config,state,text,batching,durable,kmeans,lazy,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/mining }] }
        eval: { files: ["**/internal/{teacher,vectors,model,restyle,meaning,inference,style,assets,telemetry,config,state,text,batching,durable,kmeans,lazy,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/eval }] }
        teacher: { files: ["**/internal/{vectors,model,restyle,meaning,inference,style,assets,telemetry,config,state,text,batching,durable,kmeans,lazy,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/teacher }] }
        vectors: { files: ["**/internal/{model,restyle,meaning,inference,style,assets,telemetry,config,state,text,batching,durable,kmeans,lazy,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/vectors }] }
        model: { files: ["**/internal/{restyle,meaning,inference,style,assets,telemetry,config,state,text,batching,durable,kmeans,lazy,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/model }] }
        restyle: { files: ["**/internal/{meaning,inference,style,assets,telemetry,config,state,text,batching,durable,kmeans,lazy,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/restyle }] }
        meaning: { files: ["**/internal/{inference,style,assets,telemetry,config,state,text,batching,durable,kmeans,lazy,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/meaning }] }
        inference: { files: ["**/internal/{style,assets,telemetry,config,state,text,batching,durable,kmeans,lazy,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/inference }] }
        style: { files: ["**/internal/{assets,telemetry,config,state,text,batching,durable,kmeans,lazy,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/style }] }
        assets: { files: ["**/internal/{telemetry,config,state,text,batching,durable,kmeans,lazy,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/assets }] }
        telemetry: { files: ["**/internal/{config,state,text,batching,durable,kmeans,lazy,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/telemetry }] }
        config: { files: ["**/internal/{state,text,batching,durable,kmeans,lazy,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/config }] }
        state: { files: ["**/internal/{text,batching,durable,kmeans,lazy,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/state }] }
        text: { files: ["**/internal/{batching,durable,kmeans,lazy,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/text }] }
        batching: { files: ["**/internal/{durable,kmeans,lazy,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/batching }] }
        durable: { files: ["**/internal/{kmeans,lazy,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/durable }] }
        kmeans: { files: ["**/internal/{lazy,fault}/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/kmeans }] }
        lazy: { files: ["**/internal/fault/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/lazy }] }
        doctor: { files: ["**/internal/**", "!**/internal/testkit/**", "!$test"], deny: [{ pkg: github.com/idiolect/idiolect/internal/doctor }, { pkg: github.com/idiolect/idiolect/internal/testkit }] }
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

GO_TEST_FLAGS ?= -race -timeout 60m
# These start no goroutine, and the race detector would make their tests ten times slower. One test shares a tokenizer.
SEQUENTIAL := ./internal/text/... ./internal/inference/tokenizer
PREFIX ?= $(HOME)/.local
TOOLS := bin/tools
CONDA = micromamba create --yes --quiet --prefix $(CURDIR)/$@ --channel conda-forge

.PHONY: build install dist demo test test-kafka test-platform chaos scale bench matching reading manual fuzz lint everyday memorising shakespeare chinese teacher knight imat

build:
	go build -o bin/idiolect ./cmd/idiolect

install: build
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/idiolect "$(DESTDIR)$(PREFIX)/bin/idiolect"

# An archive for this platform, in bin.
dist: build
	.ci/dist

demo: build
	examples/pirate/demo.sh

# The tests fetch their models, ONNX Runtime and Python environment into the cache.
test:
	go test $(SEQUENTIAL)
	go test $(GO_TEST_FLAGS) ./internal/inference/tokenizer -run TestGoroutines
	go test $(GO_TEST_FLAGS) $$(go list ./... | grep -vxF "$$(go list $(SEQUENTIAL))")

# The runner's tests and the run through every stage, on Apache Kafka. Needs Java 17 and Maven.
test-kafka:
	.ci/with-kafka go test $(GO_TEST_FLAGS) -count=1 ./streams ./cmd/idiolect -run 'TestStage|TestView|TestOpen|TestRewriting|TestEveryStage'

PROVE = IDIOLECT_TEST_KAFKA_JARS=$$(.ci/kafka-jars) IDIOLECT_TEST_WEED=$(CURDIR)/$(TOOLS)/seaweedfs/bin/weed \
	IDIOLECT_TEST_CLIENTS_PYTHON=$(CURDIR)/$(TOOLS)/python/bin/python go test -tags proving -count=1 -timeout 2h -v ./internal/testkit/proving

# TLS, SASL, S3, a Schema Registry and other people's clients. Also needs kcat and micromamba.
test-platform: build $(TOOLS)/python $(TOOLS)/seaweedfs
	IDIOLECT_TEST_APICURIO=$$(.ci/apicurio) $(PROVE) -run TestPlatform

# The fault suite. CHAOS takes -seed, -sentences, -faults and -long-call.
chaos: build $(TOOLS)/seaweedfs
	$(PROVE) -run TestChaos $(CHAOS)

scale: build
	$(PROVE) -run '^$$' -bench Scale -benchtime 1x

# Speed and cost beside the peers. DATA is as below, and ROWS may name one, such as Embedding.
bench: build $(TOOLS)/curator
	IDIOLECT_TEST_CURATOR_PYTHON=$(CURDIR)/$(TOOLS)/curator/bin/python; export IDIOLECT_TEST_CURATOR_PYTHON; \
		GLIBC_TUNABLES=glibc.malloc.hugetlb=1 $(PROVE) -run '^$$' -bench 'PeersAt$(ROWS)' -benchtime 1x -data "$(abspath $(DATA))"

# How well mine matches where the answer is known, and its memory at scale.
matching: build
	$(PROVE) -run '^$$' -bench Matching -benchtime 1x -data "$(abspath $(DATA))"

# The golden rules of sentence splitting, and the memory that reading 1 GB takes.
reading: build
	$(PROVE) -run '^$$' -bench Reading -benchtime 1x -data "$(abspath $(DATA))"

# The generated parts of docs/.
manual:
	go test ./cmd/idiolect -run TestTheManual -update

FUZZ_TIME ?= 30s
fuzz:
	go test ./schemas -run '^$$' -fuzz FuzzUnmarshal -fuzztime $(FUZZ_TIME) -fuzzminimizetime 1s
	go test ./internal/teacher/llm -run '^$$' -fuzz FuzzAnswer -fuzztime $(FUZZ_TIME) -fuzzminimizetime 1s
	go test ./internal/text/corpus -run '^$$' -fuzz FuzzStream -fuzztime $(FUZZ_TIME) -fuzzminimizetime 1s
	go test ./internal/text/document -run '^$$' -fuzz FuzzCopy -fuzztime $(FUZZ_TIME) -fuzzminimizetime 1s
	go test ./cmd/idiolect -run '^$$' -fuzz FuzzModelFolder -fuzztime $(FUZZ_TIME) -fuzzminimizetime 1s
	go test ./internal/text/spans -run '^$$' -fuzz FuzzSpans -fuzztime $(FUZZ_TIME) -fuzzminimizetime 1s
	go test ./internal/text/segment -run '^$$' -fuzz FuzzEnds -fuzztime $(FUZZ_TIME) -fuzzminimizetime 1s

lint: $(TOOLS)/lint $(TOOLS)/python
	$(TOOLS)/lint/bin/golangci-lint run
	$(TOOLS)/python/bin/ruff check .
	$(TOOLS)/python/bin/ruff format --check .
	$(TOOLS)/python/bin/mypy --config-file internal/model/pytorch/python/pyproject.toml \
		internal/model/pytorch/python/idiolect_trainer internal/teacher/local/python/idiolect_teacher

# These measure quality. DATA is a folder of corpora; docs/figures.md says which.
everyday memorising shakespeare chinese teacher knight imat: export IDIOLECT_HOME ?= bin/quality

shakespeare: build $(TOOLS)/replayteacher
	examples/replay.sh bard "$(DATA)/shakespeare" --set train.base=$(or $(BASE),facebook/bart-base)
	bin/idiolect eval "$(DATA)/ood/en.txt" --style bard
	for set in valid test; do bin/idiolect eval "$(DATA)/shakespeare/$$set.tsv" --style bard --candidates 8 || exit; done

chinese: build $(TOOLS)/replayteacher
	PAIRS=$(or $(PAIRS),5000) examples/replay.sh tales "$(DATA)/chinese" \
		--set train.base=google-t5/t5-small --set train.extend_vocabulary=true --set train.epochs=1

everyday memorising teacher knight imat: build
	examples/$@.sh "$(DATA)"

$(TOOLS)/replayteacher: build
	go build -o $@ ./internal/testkit/replay/replayteacher

$(TOOLS)/lint:
	$(CONDA) golangci-lint=2.12.2

$(TOOLS)/seaweedfs:
	$(CONDA) seaweedfs=4.18

$(TOOLS)/curator:
	python3 -m venv $@
	$@/bin/pip install --quiet --no-compile bespokelabs-curator==0.1.31 || { rm -r $@; exit 1; }

$(TOOLS)/python:
	python3 -m venv $@
	$@/bin/pip install --quiet ruff==0.17.8 mypy==2.5.0 onnx==1.24.0 safetensors==0.8.0 \
		'confluent-kafka[avro]==2.16.2' || { rm -r $@; exit 1; }

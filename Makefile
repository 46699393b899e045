GO_TEST_FLAGS ?= -race -timeout 20m
TOOLS := bin/tools
GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.PHONY: build demo test test-kafka lint shakespeare

build:
	go build -o bin/idiolect ./cmd/idiolect

demo: build
	examples/pirate/demo.sh

# The tests fetch their models, ONNX Runtime and Python environment into the cache.
test:
	go test $(GO_TEST_FLAGS) ./...

# The runner's tests and the run through every stage, on Apache Kafka. Needs Java 17 and Maven.
test-kafka:
	.ci/with-kafka go test $(GO_TEST_FLAGS) -count=1 ./streams ./cmd/idiolect -run 'TestStage|TestView|TestOpen|TestEveryStage'

lint: $(TOOLS)/golangci-lint $(TOOLS)/python
	$(TOOLS)/golangci-lint run
	$(TOOLS)/python/bin/ruff check .
	$(TOOLS)/python/bin/ruff format --check .
	$(TOOLS)/python/bin/mypy --config-file internal/trainer/python/pyproject.toml \
		internal/trainer/python/idiolect_trainer internal/localllm/serve.py

# DATA is a folder with train.tsv and valid.tsv; docs/quality.md says which.
shakespeare: build $(TOOLS)/python
	go build -o $(TOOLS)/replayteacher ./internal/replay/replayteacher
	examples/shakespeare.sh $(DATA)

$(TOOLS)/golangci-lint:
	GOBIN=$(CURDIR)/$(TOOLS) go install $(GOLANGCI_LINT)

$(TOOLS)/python:
	python3 -m venv $@
	$@/bin/pip install --quiet ruff==0.17.8 mypy==2.5.0 sacrebleu==2.6.0 onnx==1.24.0 safetensors==0.8.0 || { rm -r $@; exit 1; }

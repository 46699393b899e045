# Every stage but finetune. It has no Python, so it needs llm.base_url.
#   docker build -f deploy/worker.Dockerfile -t idiolect-worker .
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -trimpath -ldflags=-s -o /idiolect ./cmd/idiolect

FROM python:3.12-slim-bookworm AS runtime
RUN pip install --no-cache-dir --no-deps --target /wheel onnxruntime==1.31.1 \
 && cp /wheel/onnxruntime/capi/libonnxruntime.so.1.* /libonnxruntime.so \
 && mkdir /data

FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /idiolect /usr/local/bin/idiolect
COPY --from=runtime /libonnxruntime.so /usr/local/lib/libonnxruntime.so
COPY --from=runtime --chown=65532:65532 /data /data
ENV IDIOLECT_HOME=/data/home IDIOLECT_CACHE=/data/cache IDIOLECT_ONNX_LIBRARY=/usr/local/lib/libonnxruntime.so
USER 65532:65532
VOLUME /data
ENTRYPOINT ["idiolect"]
CMD ["up", "--stages", "embed,filter,curate,invert,gate,accumulate,synthesize,serve"]

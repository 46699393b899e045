# The finetune stage, and the local teacher. PyTorch's wheels bring the CUDA libraries, and NVIDIA's container runtime the driver,
# which must be 580 or newer. GKE mounts that in /usr/local/nvidia.
#   docker build -f deploy/trainer.Dockerfile -t idiolect-trainer .
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -trimpath -ldflags=-s -o /idiolect ./cmd/idiolect

FROM python:3.12-slim-bookworm
COPY internal/assets/requirements.txt /tmp/requirements.txt
RUN pip install --no-cache-dir torch==2.16.0 --requirement /tmp/requirements.txt \
 && ln -s /usr/local/lib/python3.12/site-packages/onnxruntime/capi/libonnxruntime.so.1.* /usr/local/lib/libonnxruntime.so \
 && useradd --uid 65532 --home-dir /data --create-home idiolect
COPY --from=build /idiolect /usr/local/bin/idiolect
ENV IDIOLECT_HOME=/data/home IDIOLECT_CACHE=/data/cache IDIOLECT_ONNX_LIBRARY=/usr/local/lib/libonnxruntime.so \
    IDIOLECT_PYTHON_INTERPRETER=/usr/local/bin/python3 NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64 PATH=$PATH:/usr/local/nvidia/bin
USER 65532:65532
VOLUME /data
ENTRYPOINT ["idiolect"]
CMD ["up", "--stages", "finetune"]

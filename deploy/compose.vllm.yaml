# Adds vLLM, which runs the adapters on a GPU. Its base must be the one that the styles train.
#   docker compose -f deploy/compose.yaml -f deploy/compose.vllm.yaml up --build
x-remote: &remote
  environment:
    IDIOLECT_SERVE_BASE_URL: http://vllm:8000/v1

services:
  worker: *remote
  trainer: *remote # which then examines its checkpoints there

  # It loads any folder that it is told to, so it has no published port.
  vllm:
    image: vllm/vllm-openai:v0.36.0
    restart: unless-stopped
    gpus: all
    ipc: host
    command: [HuggingFaceTB/SmolLM2-1.7B-Instruct, --enable-lora, --max-loras=8, --max-model-len=2048, --gpu-memory-utilization=0.4]
    environment:
      VLLM_ALLOW_RUNTIME_LORA_UPDATING: "1"
      VLLM_NO_USAGE_STATS: "1"
      HF_HUB_DISABLE_TELEMETRY: "1"
    volumes: ["data:/data:ro", "models:/root/.cache/huggingface"]

volumes:
  models:

"""Has Bespoke Curator ask a teacher about numbered sentences: URL SENTENCES IN_FLIGHT"""

import sys

import litellm.litellm_core_utils.default_encoding  # noqa: F401  (spares Curator a download of its vocabulary)
from bespokelabs import curator

url, sentences, in_flight = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
unlimited = {"max_requests_per_minute": 10**8, "max_tokens_per_minute": 10**11}
llm = curator.LLM(
    model_name="gpt-4o-mini",
    backend="openai",
    backend_params={"base_url": url, "api_key": "none", "max_concurrent_requests": in_flight, **unlimited},
)
llm([f"Arr, ship {n} be mine." for n in range(sentences)])

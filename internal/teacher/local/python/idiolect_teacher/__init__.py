"""The local teacher: an open chat model behind an OpenAI-compatible route."""

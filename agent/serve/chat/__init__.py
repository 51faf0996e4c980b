"""OpenAI's two chat APIs: chat completions and responses."""

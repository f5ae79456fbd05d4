"""The settings of the embedding model, the optional LLM and the chat proxy's model (docs/settings.md)."""

from memoryhub import environment
from memoryhub.search.model_files import DEFAULT_MODEL

EMBEDDER = environment.text("MEMORYHUB_EMBEDDER", DEFAULT_MODEL)
LLM_URL = environment.url("MEMORYHUB_LLM_URL", "http", "https")
LLM_MODEL = environment.required_with("MEMORYHUB_LLM_MODEL", "MEMORYHUB_LLM_URL")
LLM_KEY = environment.text("MEMORYHUB_LLM_KEY")
LLM_TIMEOUT_SECONDS = environment.positive_number("MEMORYHUB_LLM_TIMEOUT_MS", 1500) / 1000
CHAT_URL = environment.url("MEMORYHUB_CHAT_URL", "http", "https")
CHAT_KEY = environment.text("MEMORYHUB_CHAT_KEY")
CHAT_TIMEOUT_SECONDS = environment.positive_number("MEMORYHUB_CHAT_TIMEOUT_MS", 600_000) / 1000

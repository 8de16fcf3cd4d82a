"""Provider presets, and the rule for which key may go to which address."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from ..errors import InputError


@dataclass(frozen=True)
class Provider:
    """A service that speaks OpenAI's chat API. `key_variable` is empty if it needs no key."""

    label: str
    base_url: str
    key_variable: str
    example_model: str


PROVIDERS: dict[str, Provider] = {
    "openai": Provider("OpenAI", "https://api.openai.com/v1", "OPENAI_API_KEY", "gpt-4o-mini"),
    "ollama": Provider("Ollama", "http://localhost:11434/v1", "", "qwen3:4b"),
    "lmstudio": Provider("LM Studio", "http://localhost:1234/v1", "", "qwen/qwen3-4b"),
    "gemini": Provider(
        "Google Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_API_KEY",
        "gemini-2.5-flash",
    ),
    "groq": Provider(
        "Groq", "https://api.groq.com/openai/v1", "GROQ_API_KEY", "llama-3.3-70b-versatile"
    ),
    "openrouter": Provider(
        "OpenRouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", "openai/gpt-4o-mini"
    ),
}


@dataclass(frozen=True)
class Endpoint:
    """Where a request goes."""

    base_url: str
    model: str  # as the server knows it
    key: str = field(default="", repr=False)
    key_variable: str = ""  # the environment variable that holds this address's key

    @property
    def lacks_key(self) -> bool:
        """Whether this is a service known to need a key, and there is none."""
        paid = (provider.base_url for provider in PROVIDERS.values() if provider.key_variable)
        return not self.key and self.base_url in paid

    @property
    def key_advice(self) -> str:
        if self.key_variable:
            return f"Set {self.key_variable} to a valid key, or enter one on the Settings page."
        return (
            "A key goes only to the address that it was set for: set both OPENAI_BASE_URL "
            "and OPENAI_API_KEY, or enter the key on the Settings page."
        )


def find_endpoint(name: str, base_url: str | None = None, api_key: str | None = None) -> Endpoint:
    """Resolve `PRESET:MODEL` or a bare name. A key in the environment stays with its address."""
    prefix, colon, model = name.partition(":")
    if not colon or prefix not in PROVIDERS:
        prefix, model = "openai", name
    if not model.strip():
        raise InputError(f"Name a model, such as {prefix}:{PROVIDERS[prefix].example_model}.")
    homes = {preset: provider.base_url for preset, provider in PROVIDERS.items()}
    homes["openai"] = os.environ.get("OPENAI_BASE_URL", "").strip().rstrip("/") or homes["openai"]
    url = check_url(base_url or homes[prefix])
    owners = (PROVIDERS[preset] for preset in (prefix, *homes) if homes[preset] == url)
    variable = next((owner.key_variable for owner in owners if owner.key_variable), "")
    key = (api_key or os.environ.get(variable, "")).strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError("The API key holds a line break or an unusual character. Copy it again.")
    return Endpoint(url, model, key, variable)


def check_url(url: str) -> str:
    """The base URL without a final slash. It is never quoted back, as it may hold a secret."""
    url = url.strip().rstrip("/")
    if any(mark in url for mark in "@?#"):
        raise InputError(
            "A base URL cannot hold a user name, password or query, because it is saved with "
            "each run. Take that part out, and give the key through OPENAI_API_KEY or Settings."
        )
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        (parts.hostname or "").encode("idna")
    except ValueError:
        valid = False
    if not valid or not url.isprintable() or " " in url:
        raise InputError("The base URL is not valid. Write it like http://localhost:8000/v1.")
    return url


def redact(text: str, key: str) -> str:
    """The text without the key. A placeholder such as "x" or "ollama" is an ordinary word."""
    secret = len(key) >= 16 or (len(key) >= 6 and not key.isalpha())
    return text.replace(key, "[key]") if secret else text

"""`own_function.py` under OpenInference's instrumentor alone. No span is read or kept."""

import runpy
from pathlib import Path

from openinference.instrumentation.openai import OpenAIInstrumentor
from opentelemetry.sdk.trace import TracerProvider

if __name__ == "__main__":
    OpenAIInstrumentor().instrument(tracer_provider=TracerProvider())
    runpy.run_path(str(Path(__file__).with_name("own_function.py")), run_name="__main__")

"""SmolLM2's published safetensors as a GGUF file at 8 bits, without torch."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy the bfloat16 type)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

Q8 = gguf.GGMLQuantizationType.Q8_0


def convert(source: Path, target: Path, on_tensor: Callable[[int, int], None]) -> None:
    """Write the model in the folder `source` to the file `target`."""
    config = _read(source / "config.json")
    writer = gguf.GGUFWriter(target, "llama")
    try:
        _add_shape(writer, config)
        _add_tokenizer(writer, source, config)
        _add_tensors(writer, source / "model.safetensors", config, on_tensor)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    finally:
        writer.close()


def _read(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _add_tokenizer(writer: gguf.GGUFWriter, source: Path, config: dict[str, Any]) -> None:
    tokenizer = _read(source / "tokenizer.json")
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_read(source / "tokenizer_config.json")["chat_template"])


def _add_tensors(
    writer: gguf.GGUFWriter,
    path: Path,
    config: dict[str, Any],
    on_tensor: Callable[[int, int], None],
) -> None:
    renamed = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with safe_open(path, framework="numpy") as tensors:
        names = sorted(tensors.keys())
        for done, name in enumerate(names, 1):
            values = tensors.get_tensor(name).astype(np.float32)
            if name.endswith("q_proj.weight"):
                values = _interleave(values, config["num_attention_heads"])
            elif name.endswith("k_proj.weight"):
                values = _interleave(values, config["num_key_value_heads"])
            new_name = renamed.get_name(name, try_suffixes=(".weight",)) or name
            if values.ndim == 1:
                writer.add_tensor(new_name, values)
            else:
                writer.add_tensor(new_name, gguf.quantize(values, Q8), raw_dtype=Q8)
            on_tensor(done, len(names))


def _interleave(values: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """llama.cpp rotates neighbouring rows of a head, where the source pairs its two halves."""
    halves = values.reshape(heads, 2, -1, values.shape[1])
    return halves.swapaxes(1, 2).reshape(values.shape)

#!/usr/bin/env python3
"""Exports a sentence-transformers model to an int8 ONNX folder for `memcar serve --embedder`.

Needs: pip install sentence-transformers onnx onnxruntime onnxscript
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import onnx
import onnxruntime  # type: ignore[import-untyped]
import torch
from onnxruntime import quantization
from sentence_transformers import SentenceTransformer

NETWORK = "model_quantized.onnx"
INPUTS = ["input_ids", "attention_mask"]
MIN_AGREEMENT = 0.95
SAMPLES = [
    "Thanks!",
    "I am allergic to peanuts, so please leave them out of every recipe.",
    "Where did we say the team would meet on Friday?",
    "我下个月要搬到杭州，想找一间离地铁站近的房子。",
    "Die Lieferung kam zwei Tage zu spät.",
    "The build failed because the linker ran out of memory. " * 8,
]


class Whole(torch.nn.Module):
    """The model with its pooling and any later layers, so that the network gives the finished vector."""

    def __init__(self, model: SentenceTransformer) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        features = self.model({"input_ids": input_ids, "attention_mask": attention_mask})
        vector: torch.Tensor = features["sentence_embedding"]
        return vector


def tokenize(model: SentenceTransformer, text: str) -> dict[str, torch.Tensor]:
    tokens = model.tokenizer(text, truncation=True, max_length=model.max_seq_length, return_tensors="pt")
    return {name: tokens[name] for name in INPUTS}


def export_network(model: SentenceTransformer, target: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        exact = Path(scratch, "model.onnx")
        torch.onnx.export(
            Whole(model).eval(),
            tuple(tokenize(model, SAMPLES[1]).values()),
            exact,
            input_names=INPUTS,
            output_names=["sentence_embedding"],
            dynamic_shapes=[{1: torch.export.Dim.DYNAMIC} for _ in INPUTS],
            verbose=False,
        )
        network = onnx.load(exact)
        # The quantizer infers shapes anew, and fails on those that the exporter recorded.
        del network.graph.value_info[:]
        # Seven-bit weights cannot saturate the int8 instructions of processors without VNNI.
        quantization.quantize_dynamic(
            network, target, weight_type=quantization.QuantType.QInt8, per_channel=True, reduce_range=True
        )


def export_settings(model: SentenceTransformer, folder: Path, query: str | None, passage: str | None) -> None:
    given = {name: prefix for name, prefix in [("query", query), ("document", passage)] if prefix is not None}
    files = {
        "config_sentence_transformers.json": {
            "prompts": {**model.prompts, **given},
            "default_prompt_name": model.default_prompt_name,
        },
        "sentence_bert_config.json": {
            "max_seq_length": model.max_seq_length,
            "do_lower_case": getattr(model[0], "do_lower_case", False),
        },
    }
    for name, settings in files.items():
        (folder / name).write_text(json.dumps(settings, indent=2) + "\n", encoding="utf-8")
    model.tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)


def agreement(model: SentenceTransformer, network: Path) -> float:
    """The lowest cosine between the export's vector and the original's."""
    session = onnxruntime.InferenceSession(network)

    def cosine(text: str) -> float:
        (exported,) = session.run(None, {name: tokens.numpy() for name, tokens in tokenize(model, text).items()})
        original = model.encode(text, prompt="", convert_to_tensor=True)
        return torch.cosine_similarity(torch.from_numpy(exported), original[None]).item()

    return min(map(cosine, SAMPLES))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", help="a name on Hugging Face, or a folder")
    parser.add_argument("folder", type=Path, help="where to write the export; must be new or empty")
    parser.add_argument("--query-prefix", help="put before queries, if the model's configuration lacks it")
    parser.add_argument("--passage-prefix", help="put before stored texts, if the model's configuration lacks it")
    args = parser.parse_args()
    folder: Path = args.folder
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        parser.error(f"{folder} is not an empty folder")

    model = SentenceTransformer(args.model, device="cpu", model_kwargs={"attn_implementation": "eager"}).float()
    if not all(getattr(module, "include_prompt", True) for module in model):
        sys.exit("this model leaves its prompt out of the pooling, which the exported network cannot do")
    folder.mkdir(parents=True, exist_ok=True)
    # The network gets its name last, so that a server watching the folder never loads half an export.
    partial = folder / f"{NETWORK}.partial"
    export_network(model, partial)
    lowest = agreement(model, partial)
    if not lowest >= MIN_AGREEMENT:
        partial.unlink()
        sys.exit(f"int8 does not suit this model: its cosine with the original falls to {lowest:.3f}")
    export_settings(model, folder, args.query_prefix, args.passage_prefix)
    size = partial.rename(folder / NETWORK).stat().st_size
    print(f"{folder}: {size / 1e6:.0f} MB, cosine with the original at least {lowest:.3f}")


if __name__ == "__main__":
    main()

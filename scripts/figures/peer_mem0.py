"""mem0 with no LLM, and with all else that it can use: MiniLM vectors, BM25 and spaCy, over in-process Qdrant."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import spacy
from fastembed import SparseTextEmbedding, TextEmbedding
from huggingface_hub import snapshot_download
from langchain_core.embeddings import Embeddings
from spacy.lang.en import STOP_WORDS

from .common import Json, tokens

DIMENSIONS = 384
LINE_BREAK_TOKENS = 1
# A search asks for one hit for each so many tokens of the budget, which is more than fit.
TOKENS_PER_HIT = 16
HOME = tempfile.TemporaryDirectory(prefix="mem0-home-")


class MiniLm(Embeddings):
    """memcar's default model at full precision, on one thread."""

    def __init__(self, folder: Path) -> None:
        files = Path(snapshot_download("Xenova/all-MiniLM-L6-v2", allow_patterns=["*.json", "onnx/model.onnx"]))
        for file in [*files.iterdir(), files / "onnx/model.onnx"]:
            (folder / file.name).symlink_to(file)
        self.dense = TextEmbedding("sentence-transformers/all-MiniLM-L6-v2", specific_model_path=str(folder), threads=1)
        self.dense.model.tokenizer.no_padding()

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text: str) -> list[float]:
        return next(iter(self.dense.embed(text))).tolist()


@contextmanager
def opened() -> Iterator[Any]:
    if not spacy.util.is_package("en_core_web_sm"):
        raise SystemExit("mem0 needs spaCy's model: python -m spacy download en_core_web_sm")
    # mem0 reads these as it is imported.
    os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=HOME.name)
    from mem0 import Memory

    with tempfile.TemporaryDirectory(prefix="mem0-") as folder:
        vectors = {"path": f"{folder}/qdrant", "on_disk": True, "embedding_model_dims": DIMENSIONS}
        config = {
            # mem0 insists on an LLM, but never calls it with infer=False.
            "llm": {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": "http://unused.invalid"}},
            "embedder": {"provider": "langchain", "config": {"model": MiniLm(Path(folder))}},
            "vector_store": {"provider": "qdrant", "config": vectors},
            "history_db_path": f"{folder}/history.db",
        }
        memory = Memory.from_config(config)
        # Left to itself it downloads a list of stop words, and goes on without BM25 if that fails.
        bm25 = SparseTextEmbedding("Qdrant/bm25", specific_model_path=folder, stopwords=set(STOP_WORDS))
        memory.vector_store._bm25_encoder = bm25
        try:
            yield memory
        finally:
            memory.vector_store.client.close()


def store(memory: Any, conversation: Json) -> None:
    for session in conversation["sessions"]:
        said = [
            {"role": message["role"], "content": f"{message.get('name') or message['role']}: {message['text']}"}
            for message in session["messages"]
        ]
        memory.add(said, user_id=conversation["id"], infer=False)


def ask(memory: Any, user: str, question: str, budget: int, _now: str) -> list[str]:
    """The best memories that fit, one on each line. Nothing is charged for dates or headings."""
    found = memory.search(question, filters={"user_id": user}, top_k=budget // TOKENS_PER_HIT, threshold=0.0)
    lines, left = [], budget - tokens(question)
    for hit in found["results"]:
        cost = tokens(hit["memory"]) + LINE_BREAK_TOKENS
        if cost <= left:
            lines.append(hit["memory"])
            left -= cost
    return lines

"""Loading an encoder through transformers, and refusing one that would load and then give nonsense."""

from pathlib import Path
from typing import Any

import transformers
from safetensors import SafetensorError

from core.errors import SetupError
from core.models.encoders.references import first_line

_COMMON_WORDS = "the kettle is on the table and it is very good"
_LEAST_CAPITALISED = 0.05
# Weights that the states do not depend on, and that a checkpoint may lack.
_UNUSED = ("pooler", "decoder.", "lm_head")


def from_pretrained(kind: Any, source: str, **options: Any) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    folder = Path(source).expanduser()
    try:
        return kind.from_pretrained(str(folder) if folder.is_dir() else source, trust_remote_code=False, **options)
    except (OSError, ValueError, TypeError, ImportError, RuntimeError, SafetensorError) as error:
        raise SetupError(
            f"Could not load the encoder {source} ({first_line(error)}). Give the name of a model on huggingface.co, "
            "which is downloaded on first use, or a folder that holds a model's config, tokenizer and weights."
        ) from error


def load_model(source: str, **options: Any) -> Any:
    """Refuses weights that transformers does not recognise, which it would replace with random ones."""
    model, loading = from_pretrained(transformers.AutoModel, source, output_loading_info=True, **options)
    if missing := sorted(name for name in loading["missing_keys"] if not any(part in name for part in _UNUSED)):
        other = min(loading["unexpected_keys"], default=None)
        raise SetupError(
            f"The encoder {source} lacks {len(missing):,} of its weights, such as {missing[0]}."
            + (f" Its file has other names, such as {other}." if other else "")
            + " Save the encoder alone, with its own save_pretrained."
        )
    return model


def load_tokenizer(source: str, **options: Any) -> Any:
    """Refuses one without a vocabulary, and keeps the capitals for a cased vocabulary whose config is lost."""
    tokenizer = from_pretrained(transformers.AutoTokenizer, source, **options)
    ids = tokenizer(_COMMON_WORDS, add_special_tokens=False)["input_ids"]
    if 2 * ids.count(tokenizer.unk_token_id) >= len(ids):
        raise SetupError(
            f"The encoder {source} has no tokenizer that knows English words. Put its tokenizer.json, or its "
            "vocabulary files, beside its weights."
        )
    if tokenizer.tokenize("The") == tokenizer.tokenize("the"):
        words = [word for word in tokenizer.get_vocab() if word.isalpha()]
        if sum(word.istitle() for word in words) > _LEAST_CAPITALISED * len(words):
            return from_pretrained(transformers.AutoTokenizer, source, do_lower_case=False, **options)
    return tokenizer

import pytest

from core.models.chains.config import ChainConfig
from core.models.chains.training import train
from core.text.parsing import parse_documents
from tests.core.models.samples import threads


@pytest.fixture(scope="package")
def config(small_encoder):
    return ChainConfig(
        small_encoder, 10, 1, 1, head_learning_rate=3e-3, dropout=0.1, width=32, encoder_height=1.0, device="cpu"
    )


@pytest.fixture(scope="package")
def data_set():
    return threads(), list(parse_documents(threads()))


@pytest.fixture(scope="package")
def run(config, data_set, tmp_path_factory):
    """Its folder and its metrics."""
    folder = tmp_path_factory.mktemp("chains")
    return folder, train(*data_set, config, folder)

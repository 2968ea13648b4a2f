import pytest
import torch

from tests.core.models.samples import write_small_encoder


@pytest.fixture(scope="package", autouse=True)
def one_thread():
    """Several threads are slower than one on inputs this small, and far slower on a busy machine."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="session")
def small_encoder(tmp_path_factory):
    return write_small_encoder(tmp_path_factory.mktemp("encoder"))

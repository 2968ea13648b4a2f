import pytest
import torch

from core.models.layers import QuickDropout


@pytest.mark.parametrize("share", [0.1, 0.3])
def test_quick_dropout_drops_its_share_keeps_the_mean_and_follows_the_seed(share):
    dropout, ones = QuickDropout(share), torch.ones(301, 333)
    torch.manual_seed(0)
    dropped = dropout(ones)
    assert float((dropped == 0).float().mean()) == pytest.approx(share, abs=0.01)
    assert float(dropped.mean()) == pytest.approx(1, abs=0.01)
    torch.manual_seed(0)
    assert torch.equal(dropout(ones), dropped)
    assert torch.equal(dropout.eval()(ones), ones)

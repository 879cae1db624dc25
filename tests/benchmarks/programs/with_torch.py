"""PyTorch programs."""

from typing import List, Tuple

import numpy as np
import torch
import torch.nn.functional as F
import torchvision
import triton
import triton.language as tl
from common import FIXED, dispatch, main_part
from torch import Tensor, nn


def mlp(*widths: int) -> nn.Module:
    layers = [m for a, b in zip(widths, widths[1:]) for m in (nn.Linear(a, b), nn.ReLU())]
    return nn.Sequential(*layers[:-1]).cuda()


def step(optimizer: torch.optim.Optimizer, loss: Tensor) -> Tensor:
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    return loss.detach()


def train_resnet() -> float:
    """Trains on data that is already on the GPU, once cuDNN has chosen its kernels."""
    torch.backends.cudnn.benchmark = True
    model = torchvision.models.resnet18().cuda()
    optimizer = torch.optim.SGD(model.parameters(), 0.01, momentum=0.9)
    x, y = torch.randn(128, 3, 224, 224, device="cuda"), torch.arange(128, device="cuda")
    for _ in range(2):
        step(optimizer, F.cross_entropy(model(x), y))
    torch.cuda.synchronize()
    with main_part():
        losses = [step(optimizer, F.cross_entropy(model(x), y)) for _ in range(30)]
        return losses[-1].item()


def despeckle(image: np.ndarray) -> np.ndarray:
    rows = [[sorted(row[x : x + 3])[1] for x in range(32)] for row in image.tolist()]
    return np.array(rows, dtype=np.float32)


class Scans(torch.utils.data.Dataset):
    def __len__(self) -> int:
        return 64 * 40

    def __getitem__(self, index: int) -> Tuple[np.ndarray, int]:
        return despeckle(np.random.rand(32, 34)).ravel(), index % 10


def train_scans() -> float:
    """Trains from a loader with no workers."""
    model = mlp(1024, 2048, 2048, 10)
    optimizer = torch.optim.Adam(model.parameters())
    blank = torch.zeros(64, 1024, device="cuda")
    step(optimizer, F.cross_entropy(model(blank), blank[:, 0].long())).item()
    with main_part():
        for x, y in torch.utils.data.DataLoader(Scans(), batch_size=64):
            loss = step(optimizer, F.cross_entropy(model(x.cuda()), y.cuda()))
        return loss.item()


@torch.no_grad()
def generate() -> float:
    """Writes 120 tokens with a small transformer, after a trial of three."""
    embed, head = nn.Embedding(5000, 256).cuda(), nn.Linear(256, 5000).cuda()
    layer = nn.TransformerEncoderLayer(256, 4, 512, batch_first=True)
    model = nn.TransformerEncoder(layer, 6).cuda().eval()

    def write(count: int) -> List[int]:
        tokens = torch.arange(32, device="cuda")[None]
        for _ in range(count):
            logits = head(model(embed(tokens[:, -32:]))[:, -1])
            tokens = torch.cat([tokens, logits.argmax(-1, keepdim=True)], 1)
        return tokens[0].tolist()

    write(3)
    with main_part():
        return sum(write(120))


def tabular_epochs() -> float:
    """Trains for three epochs with a running loss, and validates after each."""
    torch.manual_seed(0)
    tables = nn.ModuleList(nn.Embedding(100, 32) for _ in range(24)).cuda().requires_grad_(False)
    model = mlp(768, 2048, 2048, 2)
    optimizer = torch.optim.SGD(model.parameters(), 0.01)
    data = torch.randint(100, (50, 24, 6144), device="cuda")

    def loss_of(batch: Tensor) -> Tensor:
        features = torch.cat([table(column) for table, column in zip(tables, batch)], 1)
        return F.cross_entropy(model(features), batch[0] % 2)

    def epoch(batches: Tensor) -> float:
        total = 0.0
        for batch in batches:
            loss = step(optimizer, loss_of(batch))
            total = total + (loss if FIXED else loss.item())
        with torch.no_grad():
            return float(total) + float(sum(loss_of(batch) for batch in data[44:]))

    epoch(data[:2])
    with main_part():
        return sum(epoch(data[:44]) for _ in range(3))


@triton.autotune([triton.Config({}, num_warps=warps) for warps in (4, 8, 16)], key=["WIDTH"])
@triton.jit
def softmax_rows(source: tl.tensor, target: tl.tensor, WIDTH: tl.constexpr) -> None:
    at = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    row = tl.load(source + at)
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(target + at, powers / tl.sum(powers, 0))


def triton_softmax() -> float:
    """Tunes a kernel, checks it against PyTorch and then runs it."""
    x = torch.randn(32768, 4096, device="cuda")
    y = torch.empty_like(x)
    softmax_rows[(len(x),)](x, y, WIDTH=4096)
    assert torch.allclose(y, x.softmax(1), atol=1e-5)
    with main_part():
        for _ in range(500):
            softmax_rows[(len(x),)](x, y, WIDTH=4096)
        torch.cuda.synchronize()
    return y[0].sum().item()


@torch.no_grad()
def classify_photos() -> float:
    """Classifies batches that come from the host."""
    torch.manual_seed(0)
    model = torchvision.models.squeezenet1_1().cuda().eval()
    batches = [torch.rand(64, 3, 224, 224, pin_memory=FIXED) for _ in range(4)]
    torch.stack([model(batches[0].cuda()).mean()]).sum().item()
    with main_part():
        scores = [model(batch.cuda(non_blocking=True)).mean() for batch in batches * 12]
        return torch.stack(scores).sum().item()


def reciprocal_rank(scores: List[List[float]]) -> float:
    return sum(1 / (1 + sum(1 for other in row if other > row[0])) for row in scores)


@torch.no_grad()
def evaluate_ranker() -> float:
    """Scores candidates on the GPU and takes the metric in Python."""
    model = mlp(256, 1024, 1)
    queries = torch.randn(40, 64, 500, 256, device="cuda")
    model(queries[0]).cpu()
    total = 0.0
    with main_part():
        for batch in queries:
            scores = model(batch)[..., 0].tolist()
            for cutoff in range(50, 501, 25):
                total += reciprocal_rank([row[:cutoff] for row in scores])
    return total


def tidy_training() -> float:
    """Empties the allocator's cache after each step."""
    torch.manual_seed(0)
    model = mlp(512, 1024, 1024, 512)
    optimizer = torch.optim.SGD(model.parameters(), 0.01)
    x = torch.randn(8192, 512, device="cuda")
    step(optimizer, F.mse_loss(model(x), x)).item()
    with main_part():
        for _ in range(80):
            loss = step(optimizer, F.mse_loss(model(x), x))
            if not FIXED:
                torch.cuda.empty_cache()
        return loss.item()


def offload_benchmark() -> float:
    """Times one job with pageable memory and then with pinned memory."""
    weights = torch.randn(2048, 2048, device="cuda")

    def run(data: Tensor, out: Tensor) -> None:
        for i in list(range(len(data))) * 4:
            out[i].copy_(data[i].cuda(non_blocking=True) @ weights, non_blocking=True)
        torch.cuda.synchronize()

    data, out = torch.rand(8, 2048, 2048), torch.zeros(8, 2048, 2048)
    with torch.cuda.nvtx.range("A: naïve"):
        run(data, out)
    data, out = data.pin_memory(), out.pin_memory()
    with torch.cuda.nvtx.range("B: pinned"), main_part():
        run(data, out)
    return out.mean().item()


dispatch(
    train_resnet,
    train_scans,
    generate,
    tabular_epochs,
    triton_softmax,
    classify_photos,
    evaluate_ranker,
    tidy_training,
    offload_benchmark,
)

"""PyTorch and CuPy programs with and without stream races, to score `streamscope check` on.

Usage: races.py NAME [fixed], or races.py list.
A comment with the program's name ends each line that is a side of its race.
"""

import math
import sys
from collections.abc import Callable

N = 1 << 22


def torch_wait_stream(fixed: bool) -> bool:
    import torch

    x = torch.zeros(N, device="cuda")
    y = x * 2
    side = torch.cuda.Stream()
    torch.cuda.synchronize()
    x.fill_(3)  # race: torch_wait_stream
    if fixed:
        side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        torch.mul(x, 2, out=y)  # race: torch_wait_stream
    torch.cuda.current_stream().wait_stream(side)
    return bool((y.cpu() == 6).all())


def torch_record_stream(fixed: bool) -> bool:
    import torch

    x = torch.full((N,), 3.0, device="cuda")
    y = torch.zeros(N, device="cuda")
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        torch.mul(x, 2, out=y)  # race: torch_record_stream
    if fixed:
        x.record_stream(side)
    del x
    # The allocator can hand the memory of x to z.
    z = torch.full((N,), 9.0, device="cuda")  # race: torch_record_stream
    torch.cuda.current_stream().wait_stream(side)
    return bool((y.cpu() == 6).all() and (z.cpu() == 9).all())


def torch_early_read(fixed: bool) -> bool:
    import torch

    host = torch.zeros(2048, 2048).pin_memory()
    values = host.numpy()
    x = torch.ones(2048, 2048, device="cuda")
    host.copy_(x @ x, non_blocking=True)  # race: torch_early_read
    if fixed:
        torch.cuda.current_stream().synchronize()
    last = float(values[-1, -1])  # race: torch_early_read
    torch.cuda.synchronize()
    return last == 2048


def cupy_missing_wait(fixed: bool) -> bool:
    import cupy

    x = cupy.zeros(N, dtype=cupy.float32)
    y = cupy.zeros(N, dtype=cupy.float32)
    # These two calls compile the kernels.
    cupy.add(x, 0, out=x)
    cupy.multiply(x, 2, out=y)
    cupy.cuda.Device().synchronize()
    first = cupy.cuda.Stream(non_blocking=True)
    second = cupy.cuda.Stream(non_blocking=True)
    with first:
        cupy.add(x, 3, out=x)  # race: cupy_missing_wait
    ready = first.record()
    if fixed:
        second.wait_event(ready)
    with second:
        cupy.multiply(x, 2, out=y)  # race: cupy_missing_wait
    cupy.cuda.Device().synchronize()
    return bool((y.get() == 6).all())


def torch_prefetcher(_fixed: bool) -> bool:
    import torch
    from torch import nn

    torch.manual_seed(0)
    torch.backends.cudnn.deterministic = True
    model = nn.Sequential(
        nn.Conv2d(3, 16, 3, padding=1),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Conv2d(16, 16, 3, padding=1),
        nn.ReLU(),
        nn.Flatten(),
        nn.Linear(16 * 16 * 16, 10),
    ).cuda()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
    main, side = torch.cuda.current_stream(), torch.cuda.Stream()

    def prefetch() -> list[torch.Tensor]:
        batch = torch.randn(64, 3, 32, 32), torch.randint(10, (64,))
        with torch.cuda.stream(side):
            return [part.pin_memory().cuda(non_blocking=True) for part in batch]

    losses = []
    coming = prefetch()
    for _ in range(20):
        main.wait_stream(side)
        images, labels = coming
        images.record_stream(main)
        labels.record_stream(main)
        coming = prefetch()
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(images), labels)
        loss.backward()
        optimizer.step()
        losses.append(loss.detach())
    torch.cuda.synchronize()
    return math.isfinite(torch.stack(losses).sum().item())


def torch_unseeded(_fixed: bool) -> bool:
    import torch
    from torch import nn

    # A fresh seed makes sure that no two runs have the same numbers.
    torch.seed()
    model = nn.Sequential(nn.Linear(64, 256), nn.ReLU(), nn.Dropout(0.1), nn.Linear(256, 1)).cuda()
    optimizer = torch.optim.Adam(model.parameters())
    total = 0.0
    for _ in range(30):
        x = torch.randn(256, 64).cuda()
        optimizer.zero_grad()
        loss = nn.functional.mse_loss(model(x), x.sum(dim=1, keepdim=True))
        loss.backward()
        optimizer.step()
        total += loss.item()
    return math.isfinite(total)


RACY = (torch_wait_stream, torch_record_stream, torch_early_read, cupy_missing_wait)
CORRECT = (torch_prefetcher, torch_unseeded)


def main(arguments: list[str]) -> int:
    programs: dict[str, Callable[[bool], bool]] = {run.__name__: run for run in RACY + CORRECT}
    if arguments == ["list"]:
        for name, run in programs.items():
            print(name, "racy" if run in RACY else "correct")
        return 0
    if not arguments or arguments[0] not in programs or arguments[1:] not in ([], ["fixed"]):
        print("usage: races.py NAME [fixed], or races.py list", file=sys.stderr)
        return 2
    print("right" if programs[arguments[0]](len(arguments) == 2) else "WRONG")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

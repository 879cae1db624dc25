"""PyTorch programs whose fault `streamscope try` can cure from outside."""

import torch
from common import FIXED, dispatch, main_part


def torch_pageable() -> float:
    """Projects batches that lie in ordinary memory."""
    torch.manual_seed(0)
    weights = torch.randn(2048, 2048, device="cuda")
    batches = [torch.rand(2048, 2048, pin_memory=FIXED) for _ in range(4)]
    total = (torch.ones(2048, 2048, device="cuda") @ weights).mean()
    (total + total).item()
    with main_part():
        for batch in batches * 10:
            total = total + (batch.cuda(non_blocking=True) @ weights).mean()
        return total.item()


def torch_timed_steps() -> float:
    """Waits after each step of two streams, as code that once timed them does."""
    torch.manual_seed(0)
    weights = torch.randn(2048, 2048, device="cuda")
    batches = torch.rand(16, 4096, 2048, pin_memory=True)
    streams = [torch.cuda.Stream(), torch.cuda.Stream()]
    totals = torch.zeros(2, device="cuda")
    torch.cuda.synchronize()

    def run(steps: int) -> float:
        for step in range(steps):
            with torch.cuda.stream(streams[step % 2]):
                totals[step % 2] += (batches[step % 16].cuda(non_blocking=True) @ weights).mean()
            if not FIXED:
                torch.cuda.synchronize()
        torch.cuda.synchronize()
        return float(totals.cpu().sum())

    run(2)
    with main_part():
        return run(48)


def torch_empty_cache() -> float:
    """Hands its memory back after each step."""
    torch.manual_seed(0)
    weights = torch.randn(2048, 2048, device="cuda") / 45
    state = torch.tanh(torch.randn(4096, 2048, device="cuda") @ weights)
    state.sum().item()
    with main_part():
        for _ in range(60):
            state = torch.tanh(state @ weights)
            if not FIXED:
                torch.cuda.empty_cache()
        return state.sum().item()


dispatch(torch_pageable, torch_timed_steps, torch_empty_cache)

"""Held-out PyTorch programs. Do not read them while you work on the rules that they score."""

import json
from typing import List

import torch
import torch.nn.functional as F
import torchvision
from common import FIXED, dispatch, main_part
from torch import Tensor, nn


@torch.no_grad()
def vision_transformer() -> float:
    """Times inference in single precision and then in half precision."""
    with torch.device("cuda"):
        model = torchvision.models.vit_b_16().eval()
        images = torch.randn(128, 3, 224, 224)
    for _ in range(4):
        model(images)
    torch.cuda.synchronize()
    model, images = model.half(), images.half()
    model(images)
    torch.cuda.synchronize()
    with main_part():
        for _ in range(16):
            logits = model(images)
        torch.cuda.synchronize()
    return logits.float().sum().item()


def log_weights(weights: List[float]) -> str:
    return json.dumps({"weights": [round(weight, 4) for weight in weights]})


def autoencoder() -> float:
    """Trains, and logs one layer at every fifth step."""
    model = nn.Sequential(nn.Linear(784, 64), nn.GELU(), nn.Linear(64, 784)).cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    x = torch.rand(65536, 784, device="cuda")

    def train(steps: int) -> int:
        log = []
        for i in range(steps):
            optimizer.zero_grad()
            F.mse_loss(model(x), x).backward()
            optimizer.step()
            if i % 5 == 4:
                log.append(log_weights(model[0].weight.flatten().tolist()))
        return len(log[-1])

    train(5)
    with main_part():
        return train(150)


def train_critic() -> float:
    """Clips each parameter's gradient by hand."""
    torch.manual_seed(0)
    model = nn.Sequential(*(m for _ in range(8) for m in (nn.Linear(1024, 1024), nn.Tanh()))).cuda()
    optimizer = torch.optim.SGD(model.parameters(), 0.01)
    x = torch.randn(4096, 1024, device="cuda")

    def train(steps: int) -> float:
        for _ in range(steps):
            optimizer.zero_grad()
            loss = F.mse_loss(model(x), x)
            loss.backward()
            for parameter in model.parameters():
                scale = 0.001 / parameter.grad.norm()
                parameter.grad.mul_(scale.clamp(max=1) if FIXED else min(scale.item(), 1))
            optimizer.step()
        return loss.item()

    train(2)
    with main_part():
        return train(100)


def sequence_model() -> float:
    """Trains a small recurrent cell that is unrolled in Python."""
    cell = nn.GRUCell(16, 16).cuda()
    optimizer = torch.optim.RMSprop(cell.parameters())
    series = torch.randn(13, 80, 32, 16, device="cuda")

    def learn(sequence: Tensor) -> Tensor:
        state = torch.zeros_like(sequence[0])
        for sample in sequence[:-1]:
            state = cell(sample, state)
        loss = F.mse_loss(state, sequence[-1])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        return loss.detach()

    learn(series[0]).item()
    with main_part():
        return [learn(sequence) for sequence in series[1:]][-1].item()


dispatch(vision_transformer, autoencoder, train_critic, sequence_model)

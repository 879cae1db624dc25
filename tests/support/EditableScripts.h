#pragma once
// Python programs whose options are the edits that a what-if predicts. As in Editable.cuh, options
// are written like "chunks=8", and three repetitions of the work lie in ranges called "timed".

namespace test {

/// Trains a small network on batches that come from the host.
inline constexpr const char* editableTorch = R"(
import collections, sys, time, torch
given = collections.defaultdict(int, {k: int(v) for k, v in (a.split("=") for a in sys.argv[1:])})
rows, width = given["rows"], given["width"]
layers = [m for _ in range(given["layers"]) for m in (torch.nn.Linear(width, width), torch.nn.ReLU())]
model = torch.nn.Sequential(*layers).cuda()
optimiser = torch.optim.SGD(model.parameters(), lr=1e-4)
batches = [torch.rand(rows, width) for _ in range(given["steps"])]
if given["pinned"]:
    batches = [batch.pin_memory() for batch in batches]
if given["resident"]:
    batches = [batch.cuda() for batch in batches]
side = torch.cuda.Stream()

def train():
    for batch in batches:
        until = time.perf_counter() + given["think"] / 1e6
        while time.perf_counter() < until:
            pass
        if given["prefetch"]:
            with torch.cuda.stream(side):
                x = batch.to("cuda", non_blocking=True)
            torch.cuda.current_stream().wait_stream(side)
            x.record_stream(torch.cuda.current_stream())
        else:
            x = batch.to("cuda", non_blocking=not given["blocking"])
        optimiser.zero_grad()
        loss = model(x).square().mean()
        loss.backward()
        optimiser.step()
        if given["item"]:
            loss.item()

for repetition in range(5):
    torch.cuda.nvtx.range_push("timed" if repetition > 1 else "warm-up")
    train()
    torch.cuda.synchronize()
    torch.cuda.nvtx.range_pop()
)";

/// Uploads, runs a kernel and downloads, in chunks.
inline constexpr const char* editableCupy = R"py(
import collections, sys, cupy, cupyx, numpy
given = collections.defaultdict(int, {k: int(v) for k, v in (a.split("=") for a in sys.argv[1:])})
chunks = given["chunks"]
count = given["items"] // chunks
host = (cupyx.empty_pinned if given["pinned"] else numpy.empty)((chunks, count), numpy.float32)
host[:] = 1
gpu = cupy.empty((chunks, count), cupy.float32)
smooth = cupy.ElementwiseKernel("int32 steps", "float32 x",
                                "for (int s = 0; s < steps; ++s) x = x * 0.999f + 0.25f", "smooth")
streams = [cupy.cuda.Stream(non_blocking=True) for _ in range(given["streams"])]

for repetition in range(4):
    cupy.cuda.nvtx.RangePush("timed" if repetition > 0 else "warm-up")
    for c in range(chunks):
        with streams[c % len(streams)] as stream:
            gpu[c].set(host[c], stream)
            smooth(given["work"], gpu[c])
            gpu[c].get(stream, out=host[c], blocking=False)
            if given["sync-each"]:
                stream.synchronize()
    cupy.cuda.Device().synchronize()
    cupy.cuda.nvtx.RangePop()
)py";

} // namespace test

#pragma once

namespace test {

/// Ten rounds of upload, product and download on a stream of their own, inside an NVTX range.
inline constexpr const char* torchScript = R"(
import torch
data = torch.rand(1024, 1024).pin_memory()
torch.cuda.nvtx.range_push("rounds")
with torch.cuda.stream(torch.cuda.Stream()):
    for _ in range(10):
        x = data.to("cuda", non_blocking=True)
        (x @ x).relu().cpu()
torch.cuda.nvtx.range_pop()
)";

} // namespace test

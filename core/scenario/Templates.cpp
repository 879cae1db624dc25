#include "core/scenario/Assist.h"

#include <array>

namespace core::scenario {
namespace {

constexpr std::array<Template, 11> allTemplates{{
    {"Two streams and an event", R"(# B needs what A has made, and the
# default stream waits for them both.
A: upload 80MB
A: kernel sharpen 4ms
A: record ready
B: kernel 2ms
B: wait ready
B: kernel 2ms
default: download 40MB
)"},
    {"A pipeline, depth-first", R"(# Each stream takes one chunk all the way.
param streams = 4
param size = 160MB
param compute = 16ms
for i in streams
  s[i]: upload size/streams
  s[i]: kernel compute/streams
  s[i]: download size/streams
end
)"},
    {"A pipeline, breadth-first", R"(# Each stage is issued for all chunks.
param streams = 4
param size = 160MB
param compute = 16ms
for i in streams
  s[i]: upload size/streams
end
for i in streams
  s[i]: kernel compute/streams
end
for i in streams
  s[i]: download size/streams
end
)"},
    {"Double buffering", R"(# One stream copies and one computes.
# Without a wait, they race.
param batches = 6
for i in batches
  if i >= 2
    feed: wait used[i-2]
  end
  feed: upload 20MB writes buf[i%2]
  feed: record filled
  calc: wait filled
  calc: kernel 3ms reads buf[i%2]
  calc: record used[i]
end
)"},
    {"A race: a missing wait", R"(# B reads the data before it is there.
# Record an event in A, and wait for it in B.
A: upload 40MB writes in
B: kernel filter 3ms reads in writes out
B: download 20MB reads out
)"},
    {"A race: an early refill", R"(# The host writes the next batch while
# the last one is still going up.
for i in 3
  host: work fill 2ms writes buffer
  A: upload 30MB reads buffer
end
)"},
    {"Kernels that share the SMs", R"(# They run side by side while they fit.
param part = 25%
param kernels = 6
for i in kernels
  s[i]: kernel 2ms share=part
end
)"},
    {"An urgent stream", R"(# Take high-priority away, and it waits.
stream B high-priority
A: kernel train 8ms
host: work 2ms
B: kernel reply 1ms
)"},
    {"Pageable memory and syncs", R"(# The host stands still three times.
A: upload 40MB pageable
A: kernel 4ms
host: sync A
B: upload 40MB
B: kernel 4ms
host: download 20MB
)"},
    {"Host threads", R"(# Each thread has a default stream of its
# own. Without the next line they share one.
stream default per-thread
for i in 3
  thread worker[i]
    host: work prepare 1ms
    default: upload 20MB
    default: kernel 2ms share=50%
    host: sync default
  end
end
)"},
    {"A graph and a host function", R"(# The graph's two branches run side by side.
graph step
  left: kernel 2ms share=50%
  right: kernel 3ms share=50%
end
for i in 3
  A: launch step
  A: function log 1ms
end
)"},
}};

} // namespace

std::span<const Template> templates()
{
    return allTemplates;
}

} // namespace core::scenario

#pragma once
// Host code with its loops unrolled and its formulas worked out: the calls that are lowered for a
// prediction, and that the worker makes.

#include "core/engine/Ideal.h"
#include "core/source/HostCode.h"
#include "core/trace/Trace.h"

#include <algorithm>

namespace core {

inline constexpr std::size_t mostBuiltCalls = 200'000;
inline constexpr std::size_t mostScenarioCalls = 100'000; ///< with those of each launch of a graph
inline constexpr std::size_t mostNamedStreams = 1024;
inline constexpr std::size_t mostThreads = 64;
inline constexpr double largestSize = 1e12;
/// Of all a scenario's work, one piece after another, with copies at the ideal GPU's speed.
inline constexpr double longestPrediction = 3600e9;
inline constexpr double longestRun = 20e9;

/// One turn of a statement that makes a CUDA call, or that the host carries out itself.
struct Call {
    Verb verb = Verb::Work;
    Where where{};
    std::vector<Index> turns{}; ///< of the loops round it, outermost first
    Index thread = 0;
    Index stream = none; ///< in a graph, the branch
    /// Among the script's labels, events, graphs, threads or FFT plans, by the verb.
    Index name = none;
    std::int64_t bytes = 0;
    double time = 0; ///< 0 unless the statement gives one
    double share = 1;
    bool isPageable = false;
    bool isBlocking = false;
    std::vector<Address<std::int64_t>> pointers{}; ///< into the script's `memory`
    KernelLaunch<std::int64_t> launch{};
    std::vector<Access> uses{}; ///< of the script's `buffers`

    Written written() const { return {where.line, turns.empty() ? 0 : turns.back()}; }
    bool holdsSms() const { return verb == Verb::Kernel && launch.kernel.empty(); }
    /// Only the default stream has a blocking copy of its own. In another, a sync follows the copy.
    bool needsSync() const { return isBlocking && stream != 0; }
    /// The name of its CUDA function. Empty for what the host does itself.
    std::string_view api() const;
};

struct NamedStream {
    std::string name; ///< empty in built code, whose streams go by their numbers
    StreamKind kind = StreamKind::Blocking;
    bool isUrgent = false;
    bool isPerThread = false;
};

/// Its branches start together. Each wait among its nodes follows a record of that event.
struct Graph {
    std::string name;
    std::vector<std::string> branches{};
    std::vector<Call> nodes{};
};

struct FftShape {
    std::int64_t length = 0;
    std::int64_t batch = 0;
    Index stream = 0;
};

/// Streams, events, graphs and FFT plans are made before the timing starts.
struct Script {
    std::vector<NamedStream> streams{}; ///< the first is the default stream
    std::vector<std::string> threads{}; ///< the first is the main one
    std::vector<std::string> labels{};
    std::vector<std::string> events{};
    std::vector<std::string> buffers{}; ///< the data, as the code names it
    std::vector<Buffer> memory{};       ///< what a run allocates; in built code, the same buffers
    std::vector<Graph> graphs{};
    std::vector<FftShape> fftPlans{};
    /// In the order of the code. The last ones join the threads and sync the device, and have the
    /// line `none`.
    std::vector<Call> calls{};
    std::vector<Remark> warnings{};
    std::optional<std::int64_t> queues{}; ///< CUDA_DEVICE_MAX_CONNECTIONS
    std::int64_t allocated = 0;           ///< the most bytes that its own calls hold at once
    bool isText = false;
    bool coldKernel = false;
    Rates rates{}; ///< that turned the times of copies into sizes

    bool hasUrgentStream() const { return std::ranges::any_of(streams, &NamedStream::isUrgent); }

    /// Each node of a graph comes once, however often the graph is launched.
    template <typename Visit>
    void forEachCall(const Visit& visit) const
    {
        std::ranges::for_each(calls, visit);
        for (const Graph& graph : graphs)
            std::ranges::for_each(graph.nodes, visit);
    }
};

struct UnrollOptions {
    /// Of the GPU that it is for. A copy's time stands for what moves in that time at top speed.
    Rates rates = idealProfile().device.rates;
    double longest = longestPrediction;
    /// Once built code has made more calls, its loops turn only once. Such a script is good for
    /// printing the code, or for refusing it.
    std::size_t cutAfter = mostBuiltCalls;
};

/// For a text, throws a TextError at a value that makes no sense, and as soon as a limit is passed.
Script unroll(const HostCode& code, const UnrollOptions& options = {});

/// The same work with nothing side by side: all of it in one stream, and each graph in one branch.
Script inOneStream(Script script);

/// Bytes per nanosecond, for a copy or a memset.
double speedOf(Verb verb, const Rates& rates);

} // namespace core

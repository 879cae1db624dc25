#pragma once

#include "core/trace/Trace.h"

#include <map>

namespace core {

inline constexpr Nanos longestTrace = 100LL * 24 * 3600 * 1'000'000'000;

inline constexpr std::size_t longestName = 4096; ///< bytes

/// A size from a file; 0, which is unknown, for one that cannot be.
constexpr std::int64_t byteCount(std::int64_t stored)
{
    return stored > 0 && stored < std::int64_t{1} << 60 ? stored : 0;
}

/// Takes records in any order, as CUPTI delivers them, and makes a Trace of them.
class TraceBuilder {
public:
    /// CUPTI writes start = end = 0 for "no timing". In a saved trace, 0 is just the first instant.
    enum class Zero { MeansUntimed, IsATime };
    explicit TraceBuilder(Zero zero = Zero::MeansUntimed) : m_zero(zero) {}

    /// For the facts that need no joining: origin, devices, run, loss.
    Trace& trace() { return m_trace; }
    /// Makes room for so many operations and as many calls. Pages that stay untouched cost nothing,
    /// while growing and shrinking would copy them all twice.
    void expectAtMost(std::size_t records);

    Index name(std::string_view text);
    Index shape(const LaunchShape& shape);
    Index thread(const Thread& thread);
    Index stream(const StreamKey& key);
    Index describe(const Stream& stream);
    /// Replaces any device with the same index.
    void describe(Device device);
    void warn(const std::string& warning);

    /// A record with no usable times is counted as untimed and left out.
    void add(const Operation& operation);
    void add(const HostCall& call);
    void add(const Overhead& overhead);
    void add(const Sync& sync);
    void addRange(const HostCall& range);
    void addOperator(const HostCall& frameworkCall);
    void addSample(const HostCall& sample);
    /// For the call that `add` has got or will get. 0 is no error.
    void addResult(const HostCall& call, std::uint32_t code);
    /// Adds the records of another builder's unfinished trace, as if they had been added here.
    void absorb(const Trace& other);

    /// Sorts, moves the earliest record to time 0 and joins by correlation id. O(n log n).
    Trace finish() &&;

private:
    bool isTimed(Nanos start, Nanos end);
    void join();

    Zero m_zero;
    bool m_keepsRoom = false;
    Trace m_trace;
    std::map<std::string, Index, std::less<>> m_names;
    std::map<LaunchShape, Index> m_shapes;
    std::map<Thread, Index> m_threads;
    std::map<StreamKey, Index> m_streams;
};

/// Joins the halves of NVTX ranges, which CUPTI gives as two markers with one id, in either order.
class RangePairs {
public:
    /// `flags` are CUPTI's: 1 an instant, 2 a start, 4 an end.
    void add(TraceBuilder& builder, std::uint64_t id, std::uint32_t flags, Nanos time,
             std::string_view name, Thread thread);

private:
    struct Half {
        Nanos time;
        std::string name;
        Thread thread;
    };
    std::map<std::uint64_t, Half> m_open;
};

/// The calls that start in [from, to) on the source's clock, with all that they submitted.
/// Operations are chosen by correlation id, since the GPU's clock only approximates the host's.
/// The streams in `numbers`, by id, get those numbers and are kept even if idle.
Trace excerpt(const Trace& whole, Nanos from, Nanos to,
              const std::map<std::uint32_t, std::uint32_t>& numbers = {});

} // namespace core

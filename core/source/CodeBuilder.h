#pragma once

#include "core/source/Formula.h"
#include "core/trace/Trace.h"

#include <functional>

namespace core {

/// The index of one of the streams, or empty for the default stream.
using StreamRef = std::optional<Formula>;

/// Elements that a kernel reads, or writes and perhaps reads.
struct Touch {
    Pointer first;
    Formula count;
    bool writes = false;
};

struct Launch {
    std::string_view kernel;
    Formula blocks;
    Formula threads;
    StreamRef stream;
    std::vector<Pointer> pointers;
    std::vector<Formula> numbers;
    KernelWork<Formula> work;
    std::int64_t padding = 0;
    /// If empty, each of the `work.items` writes its own element at the first pointer, and reads
    /// its own at the others.
    std::vector<Touch> touches{};
};

inline Pointer operator+(const Pointer& base, const Formula& offset)
{
    return {base.buffer, offset};
}

/// Writes HostCode the way one writes CUDA. Events, graphs and FFT plans are numbered from 0, and
/// must first come up in that order. Counts are in elements.
class CodeBuilder {
public:
    Formula constant(std::string name, std::int64_t value);
    /// Makes the streams and returns their number.
    Formula streams(std::int64_t count, StreamKind kind = StreamKind::Blocking,
                    bool isLastUrgent = false);
    /// Sets CUDA_DEVICE_MAX_CONNECTIONS.
    void queues(std::int64_t count);
    Pointer buffer(Buffer buffer);

    Formula let(std::string name, const Formula& value);
    void loop(std::string counter, const Formula& turns,
              const std::function<void(const Formula&)>& body);
    /// What `body` issues to the stream becomes a graph, and none of it runs yet. It may not use
    /// cuFFT.
    void capture(const Formula& graph, const Formula& stream, const std::function<void()>& body);
    void planFft(const Formula& plan, const Formula& length, const Formula& batch,
                 const StreamRef& stream);

    /// One of the two pointers is on the GPU.
    void copyAsync(const Pointer& target, const Pointer& source, const Formula& count,
                   const StreamRef& stream);
    void copy(const Pointer& target, const Pointer& source, const Formula& count);
    void memset(const Pointer& target, const Formula& count);
    void launch(Launch launch);
    /// In place. The stream must be the plan's.
    void fft(const Formula& plan, const Pointer& data, const Formula& count,
             const StreamRef& stream);
    void launchGraph(const Formula& graph, const Formula& stream);
    void record(const Formula& event, const Formula& stream);
    void wait(const Formula& stream, const Formula& event);
    /// With no stream it syncs the device.
    void sync(const std::optional<Formula>& stream = {});
    void allocate(const Formula& bytes);
    void free();

    HostCode finish() &&;

private:
    Statement& add(Statement statement);
    Statement& addCall(Verb verb, const StreamRef& stream, Name name = {});
    void addBlock(Statement opening, const std::function<void()>& body);
    void touch(Statement& call, const Touch& touched, bool isPiecewise = true) const;

    HostCode m_code; ///< its statements are those of the innermost block being written
};

} // namespace core

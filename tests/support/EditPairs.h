#pragma once
// Programs before and after one change, with sizes drawn from a seed.

#include <fmt/format.h>

#include <cmath>
#include <random>
#include <vector>

namespace test {

enum class Editable { Pipeline, Kernels, Torch, Cupy };

struct EditPair {
    std::string name;
    Editable program;
    std::string before; ///< options, with spaces between
    std::string change; ///< those that override them afterwards
    std::string edits;  ///< what is asked of the what-if, likewise
};

class EditPairs {
public:
    explicit EditPairs(unsigned seed) : m_random(seed) {}

    std::vector<EditPair> all() &&
    {
        addMistakes();
        addShapes();
        addSpeeds();
        addKernels();
        addTorch();
        addCupy();
        return std::move(m_pairs);
    }

private:
    /// Evenly on a logarithmic scale.
    long draw(double least, double most)
    {
        const double share = static_cast<double>(m_random()) / std::mt19937::max();
        return std::lround(least * std::pow(most / least, share));
    }

    /// 32 to 256 MB, with a kernel that takes a third to three times as long as the upload.
    void pipeline(const char* name, const std::string& more, std::string change, std::string edits)
    {
        const long items = draw(8e6, 64e6);
        const long work = draw(150, 1300);
        const long chunks = draw(4, 12);
        const long streams = draw(3, 4);
        m_pairs.push_back({name, Editable::Pipeline,
                           fmt::format("items={} work={} chunks={} streams={} rounds=2 {}", items,
                                       work, chunks, streams, more),
                           std::move(change), std::move(edits)});
    }

    void addMistakes()
    {
        pipeline("pageable chunks", "pageable=1", "pageable=0", "fix=pageable-memory");
        pipeline("pageable, serial", "pageable=1 chunks=1 streams=0 blocking=1", "pageable=0",
                 "memory=pinned");
        pipeline("sync in each chunk", "sync-each=1", "sync-each=0", "fix=host-sync");
        pipeline("blocking copies", "blocking=1", "blocking=0", "fix=blocking-copy");
        pipeline("malloc in the loop", "malloc-each=1", "malloc-each=0", "fix=allocation");
        pipeline("pinning in the loop", "pin-each=1", "pin-each=0", "fix=allocation");
        pipeline("default stream", "on-default=1", "on-default=0", "fix=default-stream");
        pipeline("chain of events", "chain=1", "chain=0", "wait=drop");
    }

    void addShapes()
    {
        const auto reshape = [&](const char* name, const std::string& from, const std::string& to,
                                 const char* also = "") { pipeline(name, from, to + also, to); };
        const auto chunks = [&](double least, double most) {
            return fmt::format("chunks={} streams=4", draw(least, most));
        };
        reshape("serial to chunks", "chunks=1 streams=0 blocking=1", chunks(4, 16), " blocking=0");
        reshape("pageable serial to chunks", "chunks=1 streams=0 blocking=1 pageable=1",
                chunks(4, 16), " blocking=0 pageable=0");
        reshape("more chunks", "chunks=2 streams=2", chunks(8, 32));
        reshape("fewer chunks", chunks(12, 32), "chunks=3");
        reshape("two streams", chunks(8, 16), "streams=2");
        reshape("one stream", "", "streams=1");
        pipeline("stage by stage", "chunks=6 streams=6", "breadth=1", "order=breadth");
    }

    void addSpeeds()
    {
        const long work = 2 * draw(200, 700);
        const long think = 2 * draw(2000, 8000);
        const auto option = [](const char* key, long value) {
            return fmt::format("{}={}", key, value);
        };
        pipeline("kernel twice as fast", option("work", work), option("work", work / 2),
                 "kernel-time=0.5");
        pipeline("kernel twice as slow", option("work", work), option("work", work * 2),
                 "kernel-time=2");
        pipeline("one of two kernels faster", option("polish", 4 * work),
                 option("polish", 2 * work), "kernel-time:polish=0.5");
        pipeline("one of two kernels gone", option("polish", 3 * work), "polish=0",
                 "leave-out:polish");
        pipeline("half the download", "", "half-down=1", "copy-time:download=0.5");
        pipeline("half the host's work", option("think", think), option("think", think / 2),
                 "host-time=0.5");
    }

    void addKernels()
    {
        const auto add = [&](const char* name, const std::string& before, const char* change,
                             const char* edits) {
            m_pairs.push_back(
                {name, Editable::Kernels, "streams=1 rounds=4 " + before, change, edits});
        };
        const long turns = draw(30, 200);
        const long work = draw(20'000, 80'000);
        add("graph", fmt::format("blocks=8 work={} polish=300 turns={}", draw(100, 400), turns),
            "graph=1", "graph");
        add("a stream for a kernel", fmt::format("blocks=4 work={0} polish={0} turns=8", work),
            "side=1", "stream:polish=new");
        add("32 queues",
            fmt::format("blocks=2 work={0} polish={0} streams={1} turns={1} queues=2", work,
                        draw(10, 20)),
            "queues=32", "hardware:queues=32");
        add("priority",
            fmt::format("blocks={} work=2000 polish=2000 turns=4 side=1 answer=1500",
                        draw(20'000, 60'000)),
            "urgent=1", "priority:polish=high");
    }

    void addTorch()
    {
        const auto add = [&](const char* name, const std::string& more, std::string change,
                             const char* edits) {
            const long rows = draw(6000, 16'000);
            const long width = 64 * draw(12, 24);
            m_pairs.push_back(
                {name, Editable::Torch,
                 fmt::format("rows={} width={} layers=2 steps=8 {}", rows, width, more),
                 std::move(change), edits});
        };
        const long think = 2 * draw(2500, 6000);
        add("PyTorch: pinned batches", "", "pinned=1", "memory=pinned");
        add("PyTorch: prefetch", "pinned=1", "prefetch=1", "streams=2");
        add("PyTorch: no item()", "pinned=1 item=1 think=1500", "item=0", "fix=host-sync");
        add("PyTorch: data on the GPU", "pinned=1", "resident=1", "leave-out:upload");
        add("PyTorch: quicker loader", fmt::format("pinned=1 think={}", think),
            fmt::format("think={}", think / 2), "host-time:cudaMemcpyAsync=0.5");
    }

    void addCupy()
    {
        const long work = 2 * draw(1000, 3000);
        const auto add = [&](const char* name, const char* more, std::string change,
                             const char* edits) {
            m_pairs.push_back({name, Editable::Cupy,
                               fmt::format("items={} work={} chunks=6 streams=3 pinned=1 {}",
                                           draw(24e6, 96e6), work, more),
                               std::move(change), edits});
        };
        add("CuPy: pinned", "pinned=0", "pinned=1", "memory=pinned");
        add("CuPy: chunks", "chunks=1 streams=1", "chunks=8 streams=4", "chunks=8 streams=4");
        add("CuPy: no sync", "sync-each=1", "sync-each=0", "fix=host-sync");
        add("CuPy: faster kernel", "", fmt::format("work={}", work / 2), "kernel-time:smooth=0.5");
    }

    std::mt19937 m_random;
    std::vector<EditPair> m_pairs;
};

} // namespace test

#include "core/calibration/Probes.h"

namespace core {
namespace {

/// Probes of one size stand together, since pinning a buffer takes longer than using it.
class ProbeList {
public:
    explicit ProbeList(const Device& device) : m_device(device) {}

    std::vector<Probe> all() &&
    {
        addCopies();
        addPipelines();
        addAdditions();
        addLaunches();
        addEvents();
        addLibraries();
        addPairs();
        return std::move(m_probes);
    }

private:
    using Values = std::map<std::string, Value>;

    Probe& add(const char* id, Values values)
    {
        const Workload& chosen = workload(id);
        return m_probes.emplace_back(
            Probe{&chosen, chosen.resolve(chosen.validated({std::move(values)}), m_device)});
    }

    void copies(const char* direction, std::int64_t streams, std::int64_t size, std::int64_t count,
                const char* memory = "pinned")
    {
        add("copies", {{"direction", direction},
                       {"streams", streams},
                       {"size", size},
                       {"count", count},
                       {"memory", memory}});
    }

    void addCopies()
    {
        for (const std::int64_t size : {std::int64_t{4}, KiB, 4 * KiB, 16 * KiB, 64 * KiB,
                                        256 * KiB, MiB, 4 * MiB, 16 * MiB, 64 * MiB}) {
            const std::int64_t count = std::clamp<std::int64_t>(8 * MiB / size, 1, 16);
            copies("opposite", 1, size, count);
            copies("opposite", 2, size, count);
            if (size < MiB)
                copies("opposite", 1, size, size <= 64 * KiB ? 8 : 2, "pageable");
        }
        for (const std::int64_t size : {MiB, 4 * MiB, 12 * MiB, 24 * MiB, 64 * MiB})
            copies("opposite", 1, size, 1, "pageable");
        copies("opposite", 2, 40 * KiB, 6, "pageable");
        copies("opposite", 2, 128 * KiB, 6, "pageable");
        copies("uploads", 1, 128 * KiB, 16);
        copies("downloads", 1, 128 * KiB, 16);
        copies("downloads", 4, 512, 48);
        copies("downloads", 64, 256, 300);
        copies("uploads", 3, 200, 60, "pageable");
        copies("downloads", 3, 600, 30, "pageable");
        copies("uploads", 48, 2 * KiB, 96);
        copies("uploads", 12, 12 * KiB, 36);
        copies("uploads", 4, 24 * KiB, 24, "pageable");
    }

    void pipeline(std::int64_t streams, std::int64_t chunks, std::int64_t size, Values more = {})
    {
        more.insert({{"streams", streams}, {"chunks", chunks}, {"size", size}});
        add("pipeline", std::move(more));
    }

    void addPipelines()
    {
        for (const int work : {10, 20'000})
            pipeline(1, 1, 4 * KiB, {{"work", work}});
        // So few threads that a step's time owes nothing to the other warps.
        pipeline(1, 8, 4 * KiB, {{"work", 20'000}});
        for (const int work : {1, 30, 1000})
            pipeline(1, 1, 16 * MiB, {{"work", work}});
        pipeline(1, 1, 384 * KiB, {{"work", 5000}});
        pipeline(8, 200, 384 * KiB);
        // A pageable download waits for the GPU, which leaves the sync after it only its own cost.
        pipeline(2, 16, 4 * KiB, {{"memory", "pageable"}, {"mistake", "device-sync"}});
        pipeline(4, 4, 48 * MiB);
        pipeline(8, 8, 48 * MiB);
        pipeline(16, 16, 48 * MiB, {{"order", "breadth"}});
        pipeline(24, 24, 96 * KiB, {{"mistake", "default-stream"}});
        for (const std::int64_t size : {96 * KiB, 3 * MiB}) {
            pipeline(1, 24, size);
            pipeline(3, 3, size);
            pipeline(4, 48, size);
            pipeline(24, 24, size);
            pipeline(48, 48, size, {{"order", "breadth"}});
            pipeline(6, 18, size, {{"memory", "pageable"}});
            pipeline(2, 2, size, {{"mistake", "cold-start"}});
            pipeline(6, 18, size, {{"mistake", "memset"}, {"stream-kind", "non-blocking"}});
            for (const char* mistake :
                 {"default-stream", "blocking-copy", "device-sync", "malloc-in-loop", "memset"})
                pipeline(6, 18, size, {{"mistake", mistake}});
        }
    }

    void addAdditions()
    {
        const auto vectors = [&](std::int64_t size, Value grid, int block, int repeats) {
            add("vector-add", {{"streams", 1},
                               {"size", size},
                               {"grid", std::move(grid)},
                               {"block", block},
                               {"repeats", repeats}});
        };
        vectors(4 * KiB, automatic, 128, 1);
        vectors(4 * KiB, automatic, 128, 30'000);
        vectors(256 * KiB, 2, 256, 1);
        vectors(256 * KiB, 1, 1024, 1500);
        for (const std::int64_t size : {10 * KiB, 160 * KiB, 640 * KiB})
            add("vector-add", {{"streams", 10}, {"size", size}, {"repeats", 9}});
        vectors(8 * MiB, automatic, 32, 1);
        vectors(8 * MiB, automatic, 256, 1);
        vectors(8 * MiB, automatic, 256, 3000);

        for (const std::int64_t size : {4 * KiB, 32 * KiB, 256 * KiB, MiB, 6 * MiB}) {
            for (const char* transfer : {"copies", "zero-copy", "zero-copy-out"}) {
                const Settings common{{{"size", size}, {"transfer", transfer}}};
                add("matrix-add", common.with("access", "strided").values);
                if (size == 32 * KiB || size == MiB)
                    continue;
                const Settings coalesced = common.with("access", "coalesced");
                add("matrix-add", coalesced.values);
                if (!common.is("transfer", "copies"))
                    add("matrix-add", coalesced.with("size", size + 20).with("streams", 4).values)
                        .inOneStream = true;
            }
        }
        // Far less than a row, so that the start shows apart from the items.
        for (const char* transfer : {"copies", "zero-copy", "zero-copy-out"})
            add("matrix-add", {{"size", 4 * KiB}, {"transfer", transfer}, {"streams", 16}})
                .inOneStream = true;
        // These keep the link busy. An odd count of streams leaves their parts unaligned.
        for (const auto& [access, size] :
             {std::pair("strided", 3 * MiB), {"coalesced", 16 * MiB}}) {
            for (const char* transfer : {"zero-copy", "zero-copy-out"})
                add("matrix-add",
                    {{"size", size}, {"transfer", transfer}, {"access", access}, {"streams", 15}});
        }
    }

    void addLaunches()
    {
        const std::int64_t sms = m_device.multiprocessors.value_or(1);
        const auto chains = [&](int streams, std::int64_t blocks, int kernels, int work) {
            add("concurrent-kernels",
                {{"streams", streams}, {"blocks", blocks}, {"kernels", kernels}, {"work", work}});
        };
        for (const std::int64_t blocks : {std::int64_t{1}, 2 * sms, 32 * sms})
            chains(1, blocks, 2, 5000);
        for (const int work : {1, 30})
            chains(1, 64 * sms, 16, work);
        chains(1, 3, 48, 3);
        chains(20, 3, 5, 50);

        const auto launches = [&](const char* method, int count, int work,
                                  const char* arguments = "64B") {
            add("launch-overhead", {{"method", method},
                                    {"launches", count},
                                    {"work", work},
                                    {"arguments", arguments}});
        };
        for (const char* method : {"queued", "sync-each", "graph"}) {
            launches(method, 5, 12);
            launches(method, 120, 12);
            launches(method, 120, 12, "4KiB");
            launches(method, 60, 1500);
        }
        for (const int work : {2, 8, 16, 400})
            launches("kernel-loop", 300, work);
    }

    /// The most streams make the most event calls. The run with none tells them from the launches.
    void addEvents()
    {
        for (const char* wait : {"event", "none"})
            add("events", {{"wait", wait}, {"streams", 64}, {"size", 4 * KiB}});
    }

    void addLibraries()
    {
        const auto solver = [&](const char* method, const char* lattice, int streams) {
            add("solver", {{"method", method}, {"lattice", lattice}, {"streams", streams}});
        };
        solver("resident", "8x8x16", 1);
        solver("resident", "32x32x64", 1);
        solver("copy-each", "8x8x16", 1);
        solver("graph", "16x16x32", 1);
        solver("graph", "16x16x32", 3);
        solver("graph", "16x16x32", 11);
        solver("resident", "16x16x32", 5);

        const auto fft = [&](int streams, int batch, const char* mistake, int length = 256) {
            add("fft",
                {{"streams", streams}, {"batch", batch}, {"length", length}, {"mistake", mistake}});
        };
        for (const int batch : {72, 1200, 9600})
            fft(1, batch, "none");
        for (const char* mistake : {"none", "sync", "default-stream"})
            fft(12, 288, mistake);
        // Short and long, with a large radix, in several passes, and padded in one pass or several.
        for (const int length : {16, 16'384, 310, 2039})
            fft(1, 64, "none", length);
        constexpr int samplesThatFillTheGpu = 1 << 21;
        for (const int length : {310, 2345, 2039, 8209})
            fft(1, samplesThatFillTheGpu / length, "none", length);
    }

    void addPairs()
    {
        const auto pair = [&](const char* name, const char* id, Values values) {
            values["streams"] = 2;
            add(id, values).pair = name;
            add(id, values).inOneStream = true;
        };
        pair("Copies and kernels", "pipeline", {{"size", 16 * MiB}, {"chunks", 8}});
        pair("Upload and download", "copies", {{"direction", "opposite"}, {"size", 4 * MiB}});
        pair("Two uploads", "copies", {{"direction", "uploads"}, {"size", 4 * MiB}});
        pair("Two small kernels", "concurrent-kernels", {{"blocks", 1}, {"work", 20'000}});
        pair("Two large kernels", "concurrent-kernels", {{"work", 500}});
    }

    const Device& m_device;
    std::vector<Probe> m_probes;
};

} // namespace

std::vector<Probe> calibrationProbes(const Device& device)
{
    return ProbeList(device).all();
}

} // namespace core

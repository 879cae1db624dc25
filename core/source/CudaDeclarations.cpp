#include "core/source/CudaDeclarations.h"

#include <fmt/ranges.h>

namespace core {
namespace {

const char* flagsOf(const NamedStream& stream)
{
    return stream.kind == StreamKind::NonBlocking ? "cudaStreamNonBlocking" : "cudaStreamDefault";
}

class Declarer {
public:
    Declarer(const HostCode& code, const Script& script, CudaNames& names)
        : m_code(code), m_script(script), m_names(names)
    {
    }

    std::vector<std::string> finish() &&
    {
        std::set<std::size_t> inKernels;
        m_script.forEachCall([&](const Call& call) {
            for (const auto& pointer : call.pointers) {
                if (call.verb == Verb::Kernel)
                    inKernels.insert(pointer.buffer);
            }
        });
        for (std::size_t index = 0; const Buffer& buffer : m_script.memory) {
            const bool isInKernel = inKernels.contains(index++);
            // An exported program's kernels bring their own tallies.
            if (!m_code.isText || buffer.type == byteType)
                declare(buffer, isInKernel && buffer.location != Location::Device);
        }
        m_code.isText ? declareNamedHandles() : declareNumberedHandles();
        return std::move(m_lines);
    }

private:
    template <typename... Values>
    void line(fmt::format_string<Values...> format, Values&&... values)
    {
        m_lines.push_back(fmt::format(format, std::forward<Values>(values)...));
    }

    std::string sizeOf(const Buffer& buffer) const
    {
        // The program's own arithmetic may come out a little over.
        if (m_code.isText)
            return std::to_string(buffer.count + buffer.count / 1000 + 1);
        const bool isN = std::ranges::any_of(m_code.statements, [&](const Statement& constant) {
            return constant.name.base == "n" &&
                   constant.amount.number == static_cast<double>(buffer.count);
        });
        return fmt::format("{} * sizeof({})", isN ? "n" : std::to_string(buffer.count),
                           buffer.type.name);
    }

    void declare(const Buffer& buffer, bool isMapped)
    {
        const std::string start = fmt::format("{}* {}", buffer.type.name, buffer.name);
        const std::string size = sizeOf(buffer);
        std::vector<const char*> flags;
        if (buffer.location == Location::WriteCombined)
            flags.push_back("cudaHostAllocWriteCombined");
        if (isMapped)
            flags.push_back("cudaHostAllocMapped");

        if (buffer.location == Location::Pageable) {
            line("{} = ({}*)malloc({});", start, buffer.type.name, size);
            // Pages that were never written would all be the system's one page of zeros.
            if (m_code.isText)
                line("std::memset({}, 1, {});", buffer.name, size);
        } else if (flags.empty()) {
            const char* api = buffer.location == Location::Device ? "cudaMalloc" : "cudaMallocHost";
            line("{}; {}", start, m_names.call(api, {'&' + buffer.name, size}));
        } else {
            line("{}; cudaHostAlloc(&{}, {}, {});", start, buffer.name, size,
                 fmt::join(flags, " | "));
        }
        if (isMapped)
            line("{0}Mapped; cudaHostGetDevicePointer(&{1}Mapped, {1}, 0);", start, buffer.name);
    }

    void declareNumberedHandles()
    {
        const NamedStream& last = m_script.streams.back();
        line("cudaStream_t stream[streams];");
        if (last.isUrgent)
            line("int low, high; cudaDeviceGetStreamPriorityRange(&low, &high);");
        line("for (size_t s = 0; s < streams; ++s)");
        if (last.isUrgent)
            line("    cudaStreamCreateWithPriority(&stream[s], {}, s == streams - 1 ? high : low);",
                 flagsOf(last));
        else if (last.kind == StreamKind::NonBlocking)
            line("    cudaStreamCreateWithFlags(&stream[s], {});", flagsOf(last));
        else
            line("    cudaStreamCreate(&stream[s]);");
        if (!m_script.events.empty()) {
            line("cudaEvent_t event[{}];", m_script.events.size());
            line("for (cudaEvent_t& each : event)");
            line("    cudaEventCreateWithFlags(&each, cudaEventDisableTiming);");
        }
        if (m_script.allocated > 0)
            line("void* scratch;");
        if (!m_script.graphs.empty())
            line("cudaGraph_t captured; cudaGraphExec_t graph[{}];", m_script.graphs.size());
        if (!m_script.fftPlans.empty())
            line("cufftHandle plan[{}];", m_script.fftPlans.size());
    }

    void declareNamedHandles()
    {
        std::vector<Attribute> streams;
        for (const NamedStream& stream : std::span(m_script.streams).subspan(1)) {
            if (!stream.isPerThread)
                streams.push_back({stream.name, fmt::format("makeStream({}, {})", flagsOf(stream),
                                                            stream.isUrgent)});
        }
        declare("cudaStream_t", "stream_", streams);
        std::vector<Attribute> events;
        for (const std::string& event : m_script.events) {
            if (event.find('.') == std::string::npos) // else it is a graph's
                events.push_back({event, "makeEvent()"});
        }
        declare("cudaEvent_t", "event_", events);
        std::vector<Attribute> graphs(m_script.graphs.size());
        std::ranges::transform(m_script.graphs, graphs.begin(),
                               [](const Graph& graph) { return Attribute{graph.name, ""}; });
        declare("cudaGraphExec_t", "graph_", graphs);
        if (m_script.threads.size() > 1)
            line("std::map<std::string, std::thread> hostThreads;");
    }

    /// Those with one base and consecutive indices are made in a loop.
    void declare(const char* type, const std::string& prefix, const std::vector<Attribute>& made)
    {
        std::map<std::string, std::map<std::int64_t, std::string>> families;
        for (const auto& [name, maker] : made) {
            if (const std::size_t bracket = name.find('['); bracket == std::string::npos)
                line("{} {}{};", type, m_names.identifier(prefix, name),
                     maker.empty() ? "" : " = " + maker);
            else
                families[m_names.identifier(prefix, name.substr(0, bracket), true)]
                        [std::stoll(name.substr(bracket + 1))] = maker;
        }
        for (const auto& [family, members] : families) {
            line("std::map<long long, {}> {};", type, family);
            for (auto member = members.begin();
                 member != members.end() && !member->second.empty();) {
                const auto& [first, maker] = *member;
                std::int64_t last = first;
                for (++member; member != members.end() && member->first == last + 1 &&
                               member->second == maker;
                     ++member)
                    ++last;
                if (last == first)
                    line("{}[{}] = {};", family, first, maker);
                else
                    line("for (long long n = {}; n <= {}; ++n) {}[n] = {};", first, last, family,
                         maker);
            }
        }
    }

    const HostCode& m_code;
    const Script& m_script;
    CudaNames& m_names;
    std::vector<std::string> m_lines;
};

} // namespace

std::vector<std::string> declarationsOf(const HostCode& code, const Script& script,
                                        CudaNames& names)
{
    return Declarer(code, script, names).finish();
}

} // namespace core

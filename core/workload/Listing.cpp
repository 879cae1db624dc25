#include "core/workload/Listing.h"

#include <KernelSource.h>

namespace core {

std::vector<std::string> listingOf(const Workload& workload, const Settings& settings)
{
    // Handles are numbered by stream or by chunk, so all come up early.
    const HostCode code = workload.code(settings);
    return cudaSource(code, unroll(code, {.cutAfter = 20'000})).lines;
}

std::string wholeProgram(const Trace& trace)
{
    if (trace.code.empty() || !trace.run || !trace.run->scenario.empty())
        return joinLines(trace.code);
    std::string body;
    for (const std::string& line : trace.code)
        body += (line.empty() ? "" : "    ") + line + '\n';
    const auto has = [&](std::string_view text) { return body.find(text) != std::string::npos; };
    std::string text = "// nvcc -std=c++17 --expt-relaxed-constexpr THIS_FILE";
    text += has("cufft") ? " -lcufft\n#include <cufft.h>\n" : "\n";
    text += "#include <cstdio>\n#include <cstdlib>\n";
    if (has("<<<"))
        text.append(gridSource).append(has("Complex* ") ? latticeSource : arithmeticSource);
    for (const auto& [sign, source] : {std::pair("transform<", transformSource),
                                       {"  add", addSource},
                                       {"advance<", advanceSource},
                                       {"tick<", advanceSource},
                                       {"applyMatrix<", solverSource}}) {
        if (has(sign))
            text += source;
    }
    return text + "\nint main()\n{\n" + body +
           "    std::puts(cudaGetErrorString(cudaGetLastError()));\n}\n";
}

void attachCode(const HostCode& code, const Script& script, Trace& trace)
{
    CudaSource source = cudaSource(code, script);
    for (const Index call : indicesOf(trace.scenario.calls).all()) {
        if (const Index line = trace.scenario.calls[call].line; line != none)
            trace.calls[call].line = source.lineOf[line];
    }
    // Built code has one thread, and its last line is the sync that no statement makes.
    const auto lineOf = [&](const Call& made) {
        return made.where.line == none ? indicesOf(source.lines).last - 1
                                       : source.lineOf[made.where.line];
    };
    auto next = code.isText ? script.calls.end() : script.calls.begin();
    for (HostCall& call : trace.calls) {
        // cuFFT makes any number of calls under other names; they end where a known one comes.
        const auto known = std::find_if(next, script.calls.end(),
                                        [](const Call& one) { return one.verb != Verb::Fft; });
        if (known != script.calls.end() && trace.names[call.name] == known->api()) {
            call.line = lineOf(*known);
            next = known + 1;
        } else if (known != next) {
            call.line = lineOf(*next);
        }
    }
    trace.code = std::move(source.lines);
}

std::vector<bool> changedLines(const std::vector<std::string>& before,
                               const std::vector<std::string>& after)
{
    const auto bare = [](std::string_view line) {
        return line.substr(std::min(line.find_first_not_of(' '), line.size()));
    };
    // common[i][j] is the length of the longest sequence that before[i…] and after[j…] share.
    std::vector common(before.size() + 1, std::vector<int>(after.size() + 1));
    for (std::size_t i = before.size(); i-- > 0;) {
        for (std::size_t j = after.size(); j-- > 0;) {
            common[i][j] = bare(before[i]) == bare(after[j])
                               ? common[i + 1][j + 1] + 1
                               : std::max(common[i + 1][j], common[i][j + 1]);
        }
    }
    std::vector<bool> changed(after.size(), true);
    for (std::size_t i = 0, j = 0; i < before.size() && j < after.size();) {
        if (bare(before[i]) == bare(after[j])) {
            changed[j++] = false;
            ++i;
        } else {
            ++(common[i + 1][j] >= common[i][j + 1] ? i : j);
        }
    }
    return changed;
}

} // namespace core

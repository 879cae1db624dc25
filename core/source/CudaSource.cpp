#include "core/source/CudaSource.h"

#include "core/base/Units.h"
#include "core/source/CudaDeclarations.h"
#include "core/source/CudaHelpers.h"

#include <SharedSource.h>
#include <fmt/ranges.h>

#include <utility>

namespace core {
namespace {

/// A backslash at the end would draw the next line into the comment.
std::string commentOf(std::string_view line)
{
    const std::size_t mark = line.find('#');
    std::string text =
        mark == std::string_view::npos ? "" : "//" + printable(line.substr(mark + 1), line.size());
    text.erase(text.find_last_not_of("\\ ") + 1);
    return text;
}

class SourceWriter {
public:
    SourceWriter(const HostCode& code, const Script& script)
        : m_code(code),
          m_script(script),
          m_names(code),
          m_samples(code.lineCount),
          m_lineOf(code.lineCount, none),
          m_depth(code.isText ? 1 : 0)
    {
        script.forEachCall([this](const Call& call) {
            if (call.where.line != none)
                m_samples[call.where.line] = &call;
            m_launches += call.holdsSms() ? 1U : 0U;
            m_verbs.insert(call.verb);
        });
    }

    CudaSource finish() &&
    {
        if (m_script.queues)
            add(fmt::format(
                R"(setenv("CUDA_DEVICE_MAX_CONNECTIONS", "{}", 1); // before any CUDA call)",
                *m_script.queues));
        for (const Statement& statement : m_code.statements) {
            if (statement.construct == Construct::Param || statement.construct == Construct::Let)
                writeStatement(statement);
        }
        for (const std::string& line : declarationsOf(m_code, m_script, m_names))
            add(line);
        for (const Call* call : m_samples) {
            if (call != nullptr && call->holdsSms() && m_kernels.insert(kernelOf(*call)).second)
                add(fmt::format("prepare(kernel::{});", kernelOf(*call)));
        }
        writeTop(Pass::Setup);
        add({});
        add(std::string(timingComment) +
            (m_code.coldKernel ? ", with no warm-up: the first launch loads the kernel" : ""));
        if (m_code.isText)
            add("const auto began = std::chrono::steady_clock::now();");
        writeTop(Pass::Calls);
        joinAll();
        add(m_names.call("cudaDeviceSynchronize", {}));
        if (!m_code.isText)
            return {std::move(m_main), std::move(m_lineOf)};

        CudaSource source{opening(), std::move(m_lineOf)};
        for (Index& line : source.lineOf)
            line += line == none ? 0 : static_cast<Index>(source.lines.size());
        std::ranges::move(m_main, std::back_inserter(source.lines));
        std::ranges::move(splitLines(helper::closing), std::back_inserter(source.lines));
        return source;
    }

private:
    /// Graphs and plans are made before the timing starts, so the code is gone through twice.
    enum class Pass { Setup, InGraph, Calls };

    void add(const std::string& code)
    {
        m_main.push_back(code.empty() ? code : std::string(4 * m_depth, ' ') + code);
    }

    void add(const Statement& statement, const std::string& code)
    {
        const Index line = statement.where.line;
        Index first = line;
        while (m_code.isText && first > 0 &&
               m_code.lines[first - 1].find('#') ==
                   m_code.lines[first - 1].find_first_not_of(" \t") &&
               !commentOf(m_code.lines[first - 1]).empty())
            --first;
        for (; first < line; ++first)
            add(commentOf(m_code.lines[first]));
        const std::string comment = m_code.isText ? commentOf(m_code.lines[line]) : "";
        m_lineOf[line] = static_cast<Index>(m_main.size());
        add(comment.empty() ? code : code + ' ' + comment);
    }

    std::vector<std::string> opening()
    {
        std::string text = helper::opening;
        const auto addIf = [&](bool isUsed, std::string_view part) {
            text.append(isUsed ? "\n" : "").append(isUsed ? part : "");
        };
        if (m_launches > 0) {
            addIf(true, holdSource);
            text += "\nnamespace kernel {\n";
            for (const std::string& name : m_kernels)
                text += fmt::format(
                    "__global__ void {}(kernels::Hold hold) {{ kernels::holdSms(hold); }}\n", name);
            text += fmt::format("}}\n\nconstexpr bool yields = {};\nconstexpr int launches = "
                                "{};\n__device__ kernels::Tally tallies[launches];\n{}",
                                m_script.hasUrgentStream(), m_launches, helper::launch);
        }
        text += m_script.graphs.empty() ? "" : captureSource;
        addIf(m_verbs.contains(Verb::Work) || m_verbs.contains(Verb::Function), helper::work);
        addIf(m_verbs.contains(Verb::Function), helper::function);
        addIf(m_verbs.contains(Verb::Allocate), helper::allocation);
        addIf(m_script.streams.size() > 1, helper::stream);
        addIf(!m_script.events.empty(), helper::event);
        addIf(m_names.usesRounding(), helper::exactness);
        text += "\n// Times are in nanoseconds, and sizes in bytes.\n" +
                joinLines(m_names.unitDefinitions());
        for (const auto& [name, speed] : m_speeds)
            text += fmt::format(
                "constexpr double {} = {:.4g}; // bytes per nanosecond; set it to your GPU's\n",
                name, speed);
        return splitLines(text + "\nint main()\n{");
    }

    std::string kernelOf(const Call& call)
    {
        const std::string& label = m_script.labels[call.name];
        return label == "kernel" ? label : m_names.identifier("", label);
    }

    void joinAll()
    {
        if (m_script.threads.size() > 1)
            add("for (auto& [name, thread] : std::exchange(hostThreads, {})) thread.join();");
    }

    /// Whether it makes any code in this pass, leaving values aside.
    bool isWanted(const Statement& statement) const
    {
        const auto hasWanted = [this](const std::vector<Statement>& block) {
            return std::ranges::any_of(block,
                                       [this](const Statement& inner) { return isWanted(inner); });
        };
        if (statement.construct == Construct::For || statement.construct == Construct::If)
            return hasWanted(statement.body) || hasWanted(statement.otherwise);
        if (m_pass != Pass::Setup)
            return m_samples[statement.where.line] != nullptr;
        return statement.construct == Construct::FftPlan ||
               (statement.construct == Construct::Graph && wasReached(statement.body));
    }

    bool wasReached(const std::vector<Statement>& block) const
    {
        return std::ranges::any_of(block, [this](const Statement& inner) {
            return m_samples[inner.where.line] != nullptr || wasReached(inner.body) ||
                   wasReached(inner.otherwise);
        });
    }

    void writeTop(Pass pass)
    {
        m_pass = pass;
        for (const Statement& statement : m_code.statements) {
            if (isWanted(statement))
                writeStatement(statement);
        }
    }

    void writeBlock(const std::vector<Statement>& block, std::size_t indent = 1)
    {
        m_depth += indent;
        for (const Statement& statement : block) {
            if (statement.construct == Construct::Let || isWanted(statement))
                writeStatement(statement);
        }
        m_depth -= indent;
    }

    void writeStatement(const Statement& statement)
    {
        switch (statement.construct) {
        case Construct::Call: writeCall(statement, *m_samples[statement.where.line]); break;
        case Construct::Param:
        case Construct::Let: {
            const bool isConst = m_code.isText || statement.construct == Construct::Param;
            const std::string value = m_names.expression(statement.amount);
            add(statement, fmt::format("{}{} = {};", isConst ? "const " : "",
                                       m_names.declare(statement), value));
            break;
        }
        case Construct::For:
            add(statement,
                fmt::format("for ({0} = 0; {1} < {2}; ++{1}) {{", m_names.declare(statement),
                            m_names.identifier("", statement.name.base),
                            m_names.wholeExpression(statement.amount)));
            writeBlock(statement.body);
            add("}");
            break;
        case Construct::If:
            add(statement, fmt::format("if ({}) {{", m_names.expression(statement.amount)));
            writeBlock(statement.body);
            if (!statement.otherwise.empty())
                add("} else {");
            writeBlock(statement.otherwise);
            add("}");
            break;
        case Construct::Graph: writeGraph(statement); break;
        case Construct::Thread:
            add(statement, fmt::format("hostThreads[{}] = std::thread([=]() mutable {{",
                                       m_names.text(statement.name)));
            writeBlock(statement.body);
            add("});");
            break;
        case Construct::FftPlan: {
            const std::string plan = m_names.element("", statement.name);
            add(m_names.call("cufftPlan1d",
                             {'&' + plan, m_names.expression(statement.launch.numbers.at(0)),
                              "CUFFT_C2C", m_names.expression(statement.launch.numbers.at(1))}));
            if (statement.stream.index)
                add(m_names.call("cufftSetStream", {plan, m_names.element("", statement.stream)}));
            break;
        }
        case Construct::Stream:
        case Construct::Queues:
        case Construct::Else:
        case Construct::End: break;
        }
    }

    /// Built code captures one of its own streams. A scenario's branches need a helper.
    void writeGraph(const Statement& statement)
    {
        const std::string graph = m_names.element("graph_", statement.name);
        m_pass = Pass::InGraph;
        if (m_code.isText) {
            add(statement, "{");
            add("    kernels::Capture capture;");
            writeBlock(statement.body);
            add(fmt::format("    {} = capture.finish();", graph));
            add("}");
        } else {
            const std::string stream = m_names.element("", statement.stream);
            add(m_names.call("cudaStreamBeginCapture", {stream, "cudaStreamCaptureModeGlobal"}));
            writeBlock(statement.body, 0);
            add(m_names.call("cudaStreamEndCapture", {stream, "&captured"}));
            add(m_names.call("cudaGraphInstantiate", {'&' + graph, "captured", "0"}));
        }
        m_pass = Pass::Setup;
    }

    bool isInBranch() const { return m_code.isText && m_pass == Pass::InGraph; }

    /// Empty where the call takes no stream, or can leave it out.
    std::string streamOf(const Statement& statement, const Call& call)
    {
        if (isInBranch())
            return fmt::format("capture.branch({})", m_names.text(statement.stream));
        if (call.stream == none || (call.isBlocking && !call.needsSync()))
            return "";
        if (m_pass != Pass::InGraph && call.stream == 0)
            return m_code.isText ? "cudaStreamLegacy" : "";
        return m_script.streams[call.stream].isPerThread
                   ? "cudaStreamPerThread"
                   : m_names.element("stream_", statement.stream);
    }

    std::string pointer(const Statement& statement, const Call& call, std::size_t index)
    {
        const Buffer& buffer = m_script.memory[call.pointers.at(index).buffer];
        const bool isMapped = call.verb == Verb::Kernel && buffer.location != Location::Device;
        const std::string offset =
            statement.pointers.empty() ? "0" : m_names.expression(statement.pointers[index].offset);
        return buffer.name + (isMapped ? "Mapped" : "") + (offset == "0" ? "" : " + " + offset);
    }

    std::string sizeOf(const Statement& statement, const Call& call)
    {
        if (statement.amount.isInteger)
            return fmt::format("{} * sizeof({})", m_names.operand(statement.amount, 3),
                               m_script.memory[call.pointers[0].buffer].type.name);
        std::string amount = m_names.expression(statement.amount);
        if (call.time == 0)
            return amount;
        const char* speed = call.verb == Verb::Upload     ? "uploadSpeed"
                            : call.verb == Verb::Download ? "downloadSpeed"
                            : call.verb == Verb::Copy     ? "copySpeed"
                                                          : "memsetSpeed";
        m_speeds[speed] = speedOf(call.verb, m_script.rates);
        return fmt::format("({}) * {}", amount, speed);
    }

    std::string launchOf(const Statement& statement, const Call& call, const std::string& stream)
    {
        if (call.holdsSms())
            return fmt::format("launch(kernel::{}, {}, {}, {});", kernelOf(call),
                               m_names.expression(statement.amount),
                               statement.share ? m_names.expression(*statement.share) : "1",
                               stream);
        const KernelLaunch<Formula>& launch = statement.launch;
        std::vector<std::string> given;
        while (given.size() < statement.pointers.size())
            given.push_back(pointer(statement, call, given.size()));
        for (const Formula& number : launch.numbers)
            given.push_back(m_names.expression(number));
        if (launch.padding > 0)
            given.push_back(fmt::format("Padding<{}>{{}}", launch.padding));
        return fmt::format("{}<<<{}, {}{}>>>({});", launch.kernel,
                           m_names.expression(launch.blocks), m_names.expression(launch.threads),
                           stream.empty() ? "" : ", 0, " + stream, fmt::join(given, ", "));
    }

    void writeCall(const Statement& statement, const Call& call)
    {
        const std::string stream = streamOf(statement, call);
        const auto api = [&](std::vector<std::string> arguments) {
            add(statement, m_names.call(call.api(), std::move(arguments)));
        };
        const auto helper = [&](std::string_view name, const std::string& arguments) {
            add(statement, fmt::format("{}({});", name, arguments));
        };
        const auto amount = [&] { return m_names.expression(statement.amount); };
        const auto at = [&](std::size_t index) { return pointer(statement, call, index); };
        const auto event = [&] {
            return isInBranch() ? m_names.text(statement.name)
                                : m_names.element("event_", statement.name);
        };
        const auto copy = [&](const char* kind) {
            api({at(0), at(1), sizeOf(statement, call), kind, stream});
        };
        switch (call.verb) {
        case Verb::Upload: copy("cudaMemcpyHostToDevice"); break;
        case Verb::Download: copy("cudaMemcpyDeviceToHost"); break;
        case Verb::Copy: copy("cudaMemcpyDeviceToDevice"); break;
        case Verb::Memset: api({at(0), "0", sizeOf(statement, call), stream}); break;
        case Verb::Kernel: add(statement, launchOf(statement, call, stream)); break;
        case Verb::Function: helper("runFunction", amount() + ", " + stream); break;
        case Verb::Fft:
            api({m_names.element("", statement.name), at(0), at(0), "CUFFT_FORWARD"});
            break;
        case Verb::Record:
            isInBranch() ? helper("capture.record", event() + ", " + stream)
                         : api({event(), stream});
            break;
        case Verb::Wait:
            isInBranch() ? helper("capture.wait", stream + ", " + event()) : api({stream, event()});
            break;
        case Verb::Launch: api({m_names.element("graph_", statement.name), stream}); break;
        case Verb::Work: helper("work", amount()); break;
        case Verb::Sync: api({stream}); break;
        case Verb::AwaitEvent: api({event()}); break;
        case Verb::Allocate:
            m_code.isText ? helper("allocate", amount()) : api({"&scratch", amount()});
            break;
        case Verb::Free: m_code.isText ? helper("release", "") : api({"scratch"}); break;
        case Verb::Start: break;
        case Verb::Join:
            statement.name.base.empty()
                ? joinAll()
                : add(statement, fmt::format("hostThreads.extract({}).mapped().join();",
                                             m_names.text(statement.name)));
            break;
        }
        if (call.needsSync())
            add(m_names.call("cudaStreamSynchronize", {stream}));
    }

    const HostCode& m_code;
    const Script& m_script;
    CudaNames m_names;
    std::vector<const Call*> m_samples; ///< by line: one of its turns, or null if it has none
    std::set<Verb> m_verbs;
    std::size_t m_launches = 0;

    Pass m_pass = Pass::Setup;
    std::vector<std::string> m_main;
    std::vector<Index> m_lineOf;
    std::size_t m_depth;
    std::set<std::string> m_kernels;
    std::map<std::string, double> m_speeds;
};

} // namespace

CudaSource cudaSource(const HostCode& code, const Script& script)
{
    return SourceWriter(code, script).finish();
}

} // namespace core

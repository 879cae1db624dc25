#include "core/formats/TraceReader.h"

#include "core/formats/ReadAhead.h"
#include "core/formats/TraceWriter.h"
#include "core/input/InputFile.h"
#include "core/input/Lines.h"
#include "core/trace/Reruns.h"

#include <fmt/format.h>

namespace core {
namespace {

constexpr const char* notATrace = "It is not a Streamscope trace. Open an .sstrace file, saved by "
                                  "the window or by 'streamscope run -o FILE'.";

constexpr std::size_t mostSections = 64;

void checkHeader(std::string_view line, const std::optional<Fields>& header)
{
    if (line.starts_with('{') && line.find_first_not_of("{ \r") == std::string_view::npos) {
        refuse("It is JSON spread over many lines, and a trace has one record on each line. If "
               "an editor reformatted a trace, 'jq -c .' restores it.");
    }
    if (!header || !header->isText("format") || header->text("format") != "sstrace")
        refuse(notATrace);
    const std::string_view version = header->isText("version") ? header->text("version") : "";
    const auto major = parseCount(version.substr(0, version.find('.')));
    if (!major || *major < 1)
        refuse("Its header names no format version. Record the trace again.");
    if (*major > traceMajorVersion) {
        refuse(fmt::format("It has format version {}, and this Streamscope reads version {}. "
                           "Install a newer Streamscope.",
                           printable(version, 20), traceMajorVersion));
    }
}

} // namespace

bool startsOwnTrace(std::string_view head)
{
    head.remove_prefix(std::min(head.find_first_not_of(" \t\r\n"), head.size()));
    return head.starts_with('{') &&
           head.substr(0, 300).find(R"("sstrace")") != std::string_view::npos;
}

struct TraceReader::State {
    LineParser parser;
    std::vector<TraceSection> sections;
    std::optional<std::string> baselineName; ///< its section is the second
    std::int64_t line = 0;
    std::int64_t expected = 0; ///< operations, in a large file
    bool ended = false;
    bool appended = false;
    bool torn = false;

    void take(const Fields& fields)
    {
        const std::string_view type = fields.text("type");
        if (sections.empty()) {
            sections.emplace_back(fields);
            if (expected > 0)
                sections.back().builder().expectAtMost(static_cast<std::size_t>(expected));
            appended = fields.flag("appended").value_or(false);
        } else if (type == "baseline" && sections.size() == 1) {
            sections.emplace_back(fields);
            baselineName = printable(fields.text("name"), 80);
        } else if (type == "header" && fields.flag("of_try") && sections.size() < mostSections) {
            sections.emplace_back(fields);
        } else if (type == "header" || type == "baseline" || ended) {
            refuse("a second trace follows the first");
        } else if (type == "end") {
            ended = true;
        } else {
            sections.back().add(type, fields);
        }
    }
};

TraceReader::TraceReader(std::int64_t bytes) : m_state(std::make_unique<State>())
{
    // An operation and its call take at least so much together.
    constexpr std::int64_t bytesOfAPair = 200;
    m_state->expected = bytes < 16 * MiB ? 0 : std::min(bytes / bytesOfAPair, mostRecords);
}

TraceReader::~TraceReader() = default;

void TraceReader::feed(std::string_view line)
{
    State& state = *m_state;
    checkRecordCount(++state.line);

    if (isBlankLine(line))
        return;
    const std::optional<Fields> fields = state.parser.parse(line);
    if (state.sections.empty())
        checkHeader(line, fields);
    // Where several processes append to one file, one that is killed can leave half a line.
    if (!fields && state.appended) {
        state.torn = true;
        return;
    }
    try {
        if (!fields)
            refuse("it is not one JSON object in UTF-8");
        state.take(*fields);
    } catch (const Error& error) {
        refuse(fmt::format("Line {} is damaged: {}. Mend or remove it, or record the trace again.",
                           formatCount(state.line), error.what()));
    }
}

void TraceReader::feed(ReadAhead lines)
{
    State& state = *m_state;
    for (ReadAhead::Stretch& stretch : lines.stretches) {
        if (!state.sections.empty() && !state.ended) {
            checkRecordCount(state.line += stretch.lines);
            state.sections.back().builder().absorb(stretch.records.builder().trace());
            stretch.text.remove_prefix(stretch.readBytes);
        }
        LineSplitter().feed(stretch.text, [&](std::string_view line) { feed(line); });
    }
}

void TraceReader::feedLast(std::string_view rest)
{
    if (m_state->sections.empty() || m_state->parser.parse(rest))
        feed(rest);
}

bool TraceReader::sawEndMark() const
{
    return m_state->ended;
}

Trace TraceReader::finish() &&
{
    State& state = *m_state;
    if (state.sections.empty())
        refuse("It is empty. Record the trace again.");
    std::vector<std::shared_ptr<const Trace>> others;
    for (TraceSection& section : state.sections | std::views::drop(1))
        others.push_back(std::make_shared<const Trace>(
            std::move(section).finish(!state.ended && &section == &state.sections.back())));
    Trace trace =
        std::move(state.sections.front()).finish(state.torn || (!state.ended && others.empty()));
    if (state.baselineName) {
        trace.baseline = others.front();
        trace.baselineName = *state.baselineName;
        others.erase(others.begin());
    }
    if (trace.reruns) {
        Reruns reruns = *trace.reruns;
        reruns.timelines = std::move(others);
        trace.reruns = std::make_shared<const Reruns>(std::move(reruns));
    }
    return trace;
}

} // namespace core

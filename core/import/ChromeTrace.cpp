// Reads Chrome trace JSON piece by piece, and finds out from its events whose it is.

#include "core/base/Parallel.h"
#include "core/import/JsonPieces.h"
#include "core/import/Kineto.h"
#include "core/import/Open.h"
#include "core/import/TensorFlow.h"
#include "core/trace/Merge.h"

#include <fmt/format.h>

#include <future>

namespace core {
namespace {

constexpr const char* howToRecord =
    "Record with torch.profiler.profile(activities=[ProfilerActivity.CUDA]) and "
    "export_chrome_trace.";

class ChromeReader {
public:
    void read(JsonPiece piece)
    {
        piece.text.reserve(piece.text.size() + simdjson::SIMDJSON_PADDING);
        simdjson::ondemand::document document =
            m_parser.iterate(piece.text.data(), piece.text.size(), piece.text.capacity());
        // The parser trusts the document to close, and only its own root accessors check that.
        if (piece.text.back() != (piece.kind == JsonPiece::Kind::Events ? ']' : '}'))
            throw simdjson::simdjson_error(simdjson::INCOMPLETE_ARRAY_OR_OBJECT);
        if (piece.kind == JsonPiece::Kind::Events)
            readEvents(document.get_value());
        else
            eachField(document.get_value(), [&](std::string_view key, JsonValue value) {
                m_kineto.readField(key, value);
            });
        checkRecordCount(m_events);
        if (piece.endsDocument)
            endDocument();
    }

    Trace finish() &&
    {
        if (m_events == 0)
            refuse(fmt::format("It is JSON with no trace events, so no profiler wrote it. {}",
                               howToRecord));
        if (m_traces.empty())
            refuse(fmt::format("It is a Chrome trace from neither PyTorch nor TensorFlow, and "
                               "names no CUDA work. {}",
                               howToRecord));
        if (m_traces.size() == 1)
            return std::move(m_traces.front());
        m_traces.front().warnings.push_back(fmt::format(
            "The file is {} traces joined. They are shown on one axis, each with GPUs of its own.",
            m_traces.size()));
        return mergeTraces(std::move(m_traces));
    }

private:
    void readEvents(JsonValue events)
    {
        for (JsonValue object : events.get_array()) {
            if (object.type() != simdjson::ondemand::json_type::object)
                continue;
            const ChromeEvent event(object);
            if (event.isFromRocprof)
                refuse(rocprofRefusal);
            m_events += event.phase.empty() ? 0 : 1;
            m_hasEvents |= !event.phase.empty();
            m_kineto.add(event);
            m_tensorFlow.add(event);
        }
    }

    void endDocument()
    {
        if (m_traces.size() == mostDevices)
            refuse(fmt::format("It is more than {} traces joined. Open them apart.", mostDevices));
        if (m_tensorFlow.isRecognised())
            m_traces.push_back(std::move(m_tensorFlow).finish());
        else if (m_kineto.isRecognised() && m_hasEvents)
            m_traces.push_back(std::move(m_kineto).finish());
        m_kineto = {};
        m_tensorFlow = TensorFlowReader();
        m_hasEvents = false;
    }

    simdjson::ondemand::parser m_parser;
    KinetoReader m_kineto;
    TensorFlowReader m_tensorFlow;
    std::vector<Trace> m_traces;
    std::int64_t m_events = 0;
    bool m_hasEvents = false; ///< in this document
};

} // namespace

Trace importChromeTrace(const TextSource& text, const Progress& progress)
try {
    ChromeReader reader;
    // One piece is parsed while the next is unpacked and cut.
    std::future<void> parsing;
    const bool isWhole = cutJson(text, [&](JsonPiece piece) {
        if (parsing.valid())
            parsing.get();
        progress.throwIfCancelled();
        const std::launch policy = policyFor(piece.text.size() / 4);
        parsing = std::async(policy, &ChromeReader::read, &reader, std::move(piece));
    });
    if (parsing.valid())
        parsing.get();
    if (!isWhole)
        throw simdjson::simdjson_error(simdjson::INCOMPLETE_ARRAY_OR_OBJECT);
    return std::move(reader).finish();
} catch (const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::MEMALLOC)
        throw std::bad_alloc();
    refuse(fmt::format("It is JSON that is cut off or damaged. Copy it again, or record again and "
                       "let the export finish. {}",
                       howToRecord));
}

} // namespace core

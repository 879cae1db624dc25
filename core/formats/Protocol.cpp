#include "core/formats/Protocol.h"

#include "core/formats/ProfileFile.h"
#include "core/input/Fields.h"
#include "core/source/Script.h"
#include "core/workload/ScenarioWorkload.h"

#include <nlohmann/json.hpp>
#include <utility>

namespace core {
namespace {

constexpr int protocolVersion = 1;

Fields parsed(LineParser& parser, std::string_view line)
{
    const auto fields = parser.parse(line);
    if (!fields)
        throw Error(Fault::BadInput, "'" + printable(line, 60) + "' is not a message.");
    return *fields;
}

} // namespace

Request requestFor(const Workload& workload, const Settings& settings, int device,
                   const Remote& remote)
{
    // A refusal should not have to wait for the GPU to start.
    if (workload.isScenario())
        unroll(workload.code(settings), {.longest = longestRun});
    return {.workload = workload.id,
            .settings = settings,
            .device = device,
            .remote = remote,
            .scenario = workload.scenario,
            .title = workload.isScenario() ? workload.title : ""};
}

Workload workloadOf(const Request& request)
{
    return request.workload == scenarioId ? scenarioWorkload(request.scenario, request.title)
                                          : workload(request.workload);
}

std::string requestLine(const Request& request)
{
    return recordLine(request.calibrate          ? "calibrate"
                      : request.workload.empty() ? "devices"
                                                 : "run",
                      {{"workload", request.workload},
                       {"settings", toJson(request.settings)},
                       {"device", request.device},
                       {"scenario", request.scenario},
                       {"title", request.title},
                       {"preview", static_cast<bool>(request.preview.show)}});
}

Request requestFrom(std::string_view line, const Preview& preview)
{
    LineParser parser;
    const Fields fields = parsed(parser, line);
    return {std::string(fields.text("workload")),
            settingsFrom(fields.object("settings")),
            static_cast<int>(fields.integer("device", 0, INT32_MAX).value_or(0)),
            {},
            fields.text("type") == "calibrate",
            fields.flag("preview").value_or(false) ? preview : Preview(),
            std::string(fields.text("scenario")),
            printable(fields.text("title"), 80)};
}

std::string helloLine()
{
    return recordLine("hello", {{"protocol", protocolVersion}, {"version", STREAMSCOPE_VERSION}});
}

std::string progressLine(double fraction, const std::string& stage)
{
    return recordLine("progress", {{"fraction", fraction}, {"stage", stage}});
}

std::string previewLine()
{
    return recordLine("preview", Json::object());
}

std::string devicesLine(const std::vector<Device>& devices)
{
    Json list = Json::array();
    for (const Device& device : devices)
        list.push_back(toJson(device));
    return recordLine("devices", {{"devices", list}});
}

std::string profileLine(const Profile& profile)
{
    return recordLine("profile", toJson(profile));
}

std::string errorLine(const Error& error)
{
    return recordLine("error", {{"fault", faultNames[error.fault()]}, {"message", error.what()}});
}

std::optional<Error> ReplyReader::take(std::string_view line)
{
    if (m_trace) {
        m_trace->feed(line);
        if (m_trace->sawEndMark()) {
            const auto trace = std::make_shared<const Trace>(std::move(*m_trace).finish());
            m_trace.reset();
            if (!std::exchange(m_isPreview, false))
                m_reply = {.trace = trace};
            else if (m_preview.show)
                m_preview.show(trace);
        }
        return std::nullopt;
    }
    LineParser parser;
    const Fields fields = parsed(parser, line);
    const std::string_view type = fields.text("type");
    if (type == "header") {
        m_trace.emplace().feed(line);
    } else if (type == "preview") {
        m_isPreview = true;
    } else if (type == "progress") {
        m_progress.report(fields.real("fraction"), printable(fields.text("stage")));
    } else if (type == "devices") {
        Reply& reply = m_reply.emplace();
        for (const Fields& device : fields.objects("devices"))
            reply.devices.push_back(deviceFrom(device));
    } else if (type == "profile") {
        m_reply = {.profile = std::make_shared<const Profile>(profileFrom(fields))};
    } else if (type == "error") {
        return Error(faultNames.find(fields.text("fault")).value_or(Fault::Cuda),
                     printable(fields.text("message"), 1000));
    } else if (type != "hello") {
        throw Error(Fault::BadInput, "'" + printable(line, 60) + "' is not a message.");
    } else if (fields.integer("protocol") != protocolVersion ||
               fields.text("version") != STREAMSCOPE_VERSION) {
        return Error(Fault::NoWorker, "The GPU worker is from Streamscope " +
                                          printable(fields.text("version"), 20) +
                                          ", and this is " STREAMSCOPE_VERSION
                                          ". Install both from the same package.");
    }
    return std::nullopt;
}

void ReplyReader::feed(std::string_view line)
{
    std::optional<Error> reported;
    try {
        reported = take(line);
    } catch (const Error& error) {
        throw Error(error.fault() == Fault::BadInput ? Fault::WorkerGarbled : error.fault(),
                    error.what());
    }
    if (reported)
        throw Error(*reported);
}

} // namespace core

// The commands that use a device profile: device, predict and sweep.

#include "app/CommandParts.h"
#include "app/WorkerClient.h"
#include "core/calibration/HardwareEdits.h"
#include "core/formats/BundledProfiles.h"
#include "core/report/DeviceReport.h"
#include "core/report/SweepReport.h"
#include "core/sweep/SweepAdvice.h"
#include "ui/ProfileFiles.h"
#include "ui/Saving.h"
#include "ui/export/Export.h"

#include <fmt/format.h>

#include <csignal>

namespace app {
namespace {

volatile std::sig_atomic_t interrupted = 0;

core::Profile edited(const core::Profile& profile, const Arguments& arguments)
{
    core::Settings changes;
    for (const std::string& assignment : arguments.hardware) {
        const auto [key, value] = splitAssignment(assignment, "--hardware copy-engines=1");
        changes.values[key] = core::hardwareParameter(key).parse(value);
    }
    return withHardware(profile, changes);
}

template <typename Item>
const Item& chosenOf(const std::vector<Item>& gpus, const Arguments& arguments, const char* owner)
{
    if (arguments.device >= std::ssize(gpus))
        core::refuse(fmt::format("There is no GPU {}: {} has {}, numbered from 0.",
                                 arguments.device, owner, gpus.size()));
    return gpus[static_cast<std::size_t>(arguments.device)];
}

ui::SharedProfile calibrate(WorkerClient& worker, const Arguments& arguments)
{
    ui::SharedProfile profile =
        worker
            .ask({.device = arguments.device, .remote = arguments.remote, .calibrate = true},
                 stagesOnStandardError())
            .profile;
    ui::cacheProfile(*profile, arguments.remote);
    return profile;
}

/// From the cache, or else calibrated now. Null where no GPU was asked for and there is none.
ui::SharedProfile profileOfGpu(WorkerClient& worker, const Arguments& arguments)
try {
    const std::vector<core::Device> devices =
        worker.ask({.remote = arguments.remote}, stagesOnStandardError()).devices;
    const ui::SharedProfile cached =
        ui::cachedProfile(chosenOf(devices, arguments, "the machine"), arguments.remote);
    return cached ? cached : calibrate(worker, arguments);
} catch (const core::Error& error) {
    if (!core::meansNoGpu(error.fault()) || !arguments.remote.command.empty() ||
        arguments.device != 0)
        throw;
    fmt::print(
        stderr,
        "streamscope: There is no GPU to use here, so this is a prediction for the bundled {}.\n",
        core::bundledProfiles().front().profile.label());
    return nullptr;
}

struct Target {
    core::Profile profile;
    bool isAtHand = false; ///< the profile is that of a GPU which the worker can run on
};

Target targetOf(WorkerClient& worker, const Arguments& arguments)
{
    edited(core::bundledProfiles().front().profile,
           arguments); // so that a mistake is refused at once
    if (!arguments.profile.empty())
        return {edited(namedProfile(arguments), arguments)};
    const ui::SharedProfile own = profileOfGpu(worker, arguments);
    return {edited(own ? *own : core::bundledProfiles().front().profile, arguments),
            own && arguments.hardware.empty()};
}

std::vector<core::Check> checkReadiness(WorkerClient& worker, const core::Device& device,
                                        const Arguments& arguments)
{
    const auto attempt = [&](const char* workload, core::Settings settings) -> core::Attempt {
        try {
            return worker.ask({workload, std::move(settings), device.index, arguments.remote})
                .trace;
        } catch (const core::Error& error) {
            return error;
        }
    };
    const core::Attempt plain = attempt("pipeline", {{{"size", 64 * core::KiB}}});
    return readinessChecks(device, plain, attempt("fft", {{{"batch", 64}, {"streams", 1}}}));
}

std::vector<core::DeviceReport> reportsOfMachine(const Arguments& arguments)
{
    WorkerClient worker;
    std::vector<core::DeviceReport> reports;
    for (const core::Device& device :
         worker.ask({.remote = arguments.remote}, stagesOnStandardError()).devices)
        reports.push_back({device, ui::cachedProfile(device, arguments.remote)});
    const core::Device device = chosenOf(reports, arguments, "the machine").device;
    core::DeviceReport& chosen = reports[static_cast<std::size_t>(arguments.device)];
    if (arguments.calibrate)
        chosen.profile = calibrate(worker, arguments);
    if (device.unusable.empty())
        chosen.checks = checkReadiness(worker, device, arguments);
    return reports;
}

} // namespace

core::Profile namedProfile(const Arguments& arguments)
{
    if (const core::Profile* bundled = core::findBundledProfile(arguments.profile))
        return *bundled;
    if (QFile::exists(qtPath(arguments.profile)))
        return chosenOf(ui::openProfiles(qtPath(arguments.profile)), arguments, "the file");
    std::string names;
    for (const auto& [id, profile] : core::bundledProfiles())
        names += fmt::format("\n  {:<9}{}", id, profile.label());
    core::refuse(fmt::format("There is no profile or file '{}'. The bundled profiles are:{}",
                             core::printable(arguments.profile), names));
}

core::Profile targetProfile(const Arguments& arguments)
{
    WorkerClient worker;
    return targetOf(worker, arguments).profile;
}

ExitCode listDevices(const Arguments& arguments)
{
    const auto qt = startQt<QCoreApplication>();
    if (!arguments.output.empty() && !arguments.calibrate && arguments.profile.empty())
        core::refuse(
            "-o saves a profile. Add --calibrate to measure one, or --profile to name one.");
    if (const QString path = qtPath(arguments.output);
        (isExportName(path) && !path.endsWith(".json", Qt::CaseInsensitive)) ||
        path.endsWith(".sstrace") || path.endsWith(".gz"))
        ui::cannotSave(path, "-o saves a profile, which is JSON. Name it .json.");
    if (!arguments.output.empty())
        ui::checkWritable(qtPath(arguments.output));
    std::vector<core::DeviceReport> reports;
    if (arguments.profile.empty()) {
        reports = reportsOfMachine(arguments);
    } else {
        const auto profile =
            std::make_shared<const core::Profile>(edited(namedProfile(arguments), arguments));
        reports.push_back({profile->device, profile});
        reports[0].device.name = profile->label();
    }
    print(arguments.json ? devicesJson(reports) : devicesText(reports));
    const core::DeviceReport& chosen =
        arguments.profile.empty() ? chosenOf(reports, arguments, "the machine") : reports[0];
    if (!arguments.output.empty())
        ui::saveProfile(*chosen.profile, qtPath(arguments.output));
    if (std::ranges::none_of(reports,
                             [](const auto& report) { return report.device.unusable.empty(); }))
        return NoGpu;
    return arguments.strict && !std::ranges::all_of(chosen.checks, &core::Check::passed)
               ? CheckFailed
               : Done;
}

ExitCode predictWorkload(const Arguments& arguments)
{
    const auto qt = startForOutput(arguments);
    const core::Workload workload = namedWorkload(arguments.workload);
    const core::Settings settings = settingsFrom(workload, arguments);
    if (!arguments.output.empty())
        ui::checkWritable(qtPath(arguments.output));
    const auto trace =
        std::make_shared<const core::Trace>(predict(workload, settings, targetProfile(arguments)));
    const ExitCode verdict = judge(*trace, arguments);
    saveResult(trace, arguments);
    return verdict;
}

ExitCode sweepWorkload(const Arguments& arguments)
{
    const auto qt = startOffscreen();
    const core::Workload workload = namedWorkload(arguments.workload);
    std::vector<core::SweepAxis> axes;
    for (const std::string& varied : arguments.varied) {
        const auto [key, list] = splitAssignment(varied, "--vary streams=1,2,4,8");
        axes.push_back(sweepAxis(workload, key, list));
    }
    core::Sweep sweep = planSweep(workload, settingsFrom(workload, arguments), std::move(axes));
    if (!arguments.output.empty())
        ui::checkSweepName(qtPath(arguments.output));

    WorkerClient worker;
    const Target target = targetOf(worker, arguments);
    const core::Measurer onGpu = [&](const core::Settings& settings,
                                     const core::Progress& progress) {
        return worker
            .ask(requestFor(workload, settings, arguments.device, arguments.remote), progress)
            .trace;
    };
    const core::Progress stages = stagesOnStandardError();
    const core::Progress progress{[&](double done, const std::string& stage) {
        if (interrupted != 0)
            throw core::Error(core::Fault::Cancelled, "Cancelled.");
        if (target.isAtHand)
            stages.report(done, stage);
    }};
    // Whatever ends the sweep early, Ctrl+C included, the finished points are still reported.
    std::ignore = std::signal(SIGINT, [](int) { interrupted = 1; });
    std::optional<core::Error> failure;
    try {
        runSweep(sweep, target.profile, target.isAtHand ? onGpu : core::Measurer(), progress);
    } catch (const core::Error& error) {
        failure = interrupted != 0 ? core::Error(core::Fault::Cancelled, "Cancelled.") : error;
    }
    std::ignore = std::signal(SIGINT, SIG_DFL);
    if (std::ranges::all_of(sweep.points,
                            [](const core::SweepPoint& point) { return point.time == 0; }))
        throw failure ? core::Error(*failure)
                      : core::Error(core::Fault::BadInput, sweep.points.front().refusal);

    sweep.advice = sweepAdvice(sweep, target.profile);
    print(arguments.json ? sweepJson(sweep) : sweepText(sweep));
    if (!arguments.output.empty())
        ui::exportSweep(sweep, {}, qtPath(arguments.output));
    if (failure)
        throw core::Error(*failure);
    return sweep.origin == core::Origin::Measured &&
                   std::ranges::any_of(sweep.points, &core::SweepPoint::wrong)
               ? CheckFailed
               : Done;
}

} // namespace app

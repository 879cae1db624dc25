// Moves a lifted Program to other hardware. Its tasks have times and not amounts of work, so those
// times are scaled. The host stays the one that the trace was recorded on.

#include "core/calibration/HardwareEdits.h"
#include "core/program/Edit.h"
#include "core/whatif/Apply.h"

#include <fmt/format.h>

namespace core {
namespace {

/// From the table of compute capabilities in the CUDA Programming Guide.
double coresPerSm(int capability)
{
    if (capability < 50)
        return capability < 20 ? 8 : capability == 20 ? 32 : capability < 30 ? 48 : 192;
    return capability == 60 || (capability >= 70 && capability <= 80) ? 64 : 128;
}

/// How much longer things take on one GPU than on another.
struct Slowdown {
    double fromSms = 0; ///< 0 if unknown; kernels then keep their times
    double toSms = 1;
    double sm = 1;     ///< of one full SM
    double thread = 1; ///< of a thread with an SM to itself
    bool isByCores = false;

    Slowdown(const Profile& from, const Profile& to)
        : fromSms(from.knownMultiprocessors()),
          toSms(static_cast<double>(to.hardware.multiprocessors))
    {
        const Rates& old = from.device.rates;
        const Rates& now = to.device.rates;
        isByCores = std::min({old.gpuSteps, old.threadSteps, now.gpuSteps, now.threadSteps}) <= 0;
        if (isByCores) {
            sm = coresPerSm(capabilityOf(from.device)) / coresPerSm(capabilityOf(to.device));
        } else if (fromSms > 0) {
            sm = old.gpuSteps / fromSms / (now.gpuSteps / toSms);
            thread = old.threadSteps / now.threadSteps;
        }
    }

    double ofFullGpu() const { return fromSms > 0 ? sm * fromSms / toSms : 1; }

    /// A kernel is as slow as its threads, or as its share of the SMs if it fills them.
    double of(const Task& kernel, const Program& program) const
    {
        if (kernel.grid == none || fromSms <= 0)
            return ofFullGpu();
        const double busy = busySms(program.grids[kernel.grid].shape);
        return std::max(thread, busy / toSms * sm) / std::max(1.0, busy / fromSms);
    }
};

/// Pageable memory is mostly as slow as the CPU's staging, which no link speeds up.
double copyTime(const Task& copy, const Link& from, const Link& to)
{
    const bool isUp = copy.kind == TaskKind::Upload;
    const double old = (isUp ? from.upload : from.download).topSpeed();
    const double now = (isUp ? to.upload : to.download).topSpeed();
    const double moving = std::min(static_cast<double>(copy.bytes) / old, copy.time);
    if (copy.isPageable() && moving < copy.time / 1.5)
        return std::max(copy.time, moving * old / now);
    return scaledTime(copy.time, old / now);
}

void retarget(Index gpu, const Profile& to, Lifted& model)
{
    const Profile& from = model.gpus[gpu];
    const Slowdown slowdown(from, to);
    const std::vector<Index> gpuOf = numberGpus(model.program.streams);
    for (Task& task : model.program.tasks) {
        if (gpuOf[task.stream] != gpu)
            continue;
        if (task.kind == TaskKind::Kernel)
            task.time = scaledTime(task.time, slowdown.of(task, model.program));
        else if (task.kind == TaskKind::Upload || task.kind == TaskKind::Download)
            task.time = copyTime(task, from.link, to.link);
    }
    model.gpus[gpu] = to;
}

std::string describeScaling(const Slowdown& slowdown)
{
    if (slowdown.fromSms <= 0)
        return "The trace does not say how many SMs its GPU has, so kernels keep their times.";
    return fmt::format(
        "A kernel that fills both GPUs takes {} as long, by {}. One with few blocks changes less. "
        "Memory speed, caches and tensor cores are left out, so this is rough.",
        formatRatio(slowdown.ofFullGpu()),
        slowdown.isByCores ? "their numbers of cores at one clock speed"
                           : "their speed at plain arithmetic");
}

Applied moveToProfile(const Profile& profile, Edited& edited)
{
    const std::string scaling = describeScaling({edited.model.gpus.front(), profile});
    for (Index gpu = 0; gpu < edited.model.gpus.size(); ++gpu) {
        const Profile& from = edited.model.gpus[gpu];
        Profile to = profile;
        to.device.index = from.device.index;
        to.traced = to.untraced = from.traced;
        to.hardware.queues = from.hardware.queues;
        to.kernels.clear();
        retarget(gpu, to, edited.model);
        edited.model.links[gpu] = {.rates = Provenance::Chosen, .sharing = Provenance::Chosen};
    }
    return {.assumes = fmt::format("{} Its link carries {}. The host stays the trace's.", scaling,
                                   formatBandwidth(profile.link.upload.topSpeed()))};
}

Applied turnKnob(const std::string& key, const Value& value, Lifted& model)
{
    if (key == "sms" && std::ranges::count(model.gpus, 0, &Profile::knownMultiprocessors) > 0)
        return {"The trace does not say how many SMs its GPU has, so this changes nothing."};
    for (Index gpu = 0; gpu < model.gpus.size(); ++gpu) {
        const Profile& from = model.gpus[gpu];
        Profile to = withHardware(from, {{{key, value}}});
        if (!from.device.multiprocessors)
            to.device.multiprocessors.reset();
        retarget(gpu, to, model);
        if (key == "link")
            model.links[gpu].rates = Provenance::Chosen;
    }
    if (key == "queues")
        edit::apply(edit::SetQueues{std::get<std::int64_t>(value)}, model.program);
    if (key == "sms")
        return {.assumes = "Each SM keeps its speed, and a kernel that fills the GPU is as fast as "
                           "its SMs. Memory speed is left out, so this is rough."};
    return {.assumes = key == "link"
                           ? "Pageable copies gain nothing, since the CPU holds them back."
                           : ""};
}

} // namespace

Applied applyHardware(const Change& change, Edited& edited)
{
    if (change.kind == ChangeKind::Profile)
        return moveToProfile(*change.profile, edited);
    const std::string& key = change.target.name;
    return turnKnob(key, hardwareParameter(key).parse(change.word), edited.model);
}

} // namespace core

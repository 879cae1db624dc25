#include "core/engine/CopyTime.h"

namespace core {

void drainFirst(Step& step)
{
    step.awaits = Await::Device;
    step.waitKind = WaitKind::Usual;
    step.awaitsFirst = true;
}

void timeCopy(Task& task, Step& step, const Profile& profile, double hostBytes)
{
    const Link& link = profile.link;
    const bool isIdeal = profile.hardware.isIdeal;
    const bool up = task.kind == TaskKind::Upload;
    const auto bytes = static_cast<double>(task.bytes);
    task.time = (up ? link.upload : link.download).timeFor(bytes);
    const bool blocks = step.action == Action::BlockingCopy;
    // A pageable upload that fits one piece is left in the driver's buffer, even by cudaMemcpy.
    if (task.isPageable() ? !up || bytes > stagingPiece || isIdeal : blocks)
        step.awaits = Await::OwnTask;
    else if (blocks)
        step.awaits = Await::Stream;
    step.awaitsFirst = step.awaits == Await::Stream;
    if (step.awaits == Await::OwnTask && task.isPageable() && (up || !blocks))
        step.waitKind = WaitKind::Usual;
    if (!task.isPageable() || isIdeal)
        return;

    const Curve& staging = up ? link.stagingIn : link.stagingOut;
    const double inUse = std::max(hostBytes, staging.points.front().bytes);
    const double perByte = staging.timeFor(inUse) / inUse;
    const double piece = std::min(bytes, stagingPiece);
    (up ? step.staging : step.epilogue) = static_cast<float>(piece * perByte);
    task.time = std::max(task.time, (up ? link.upload : link.download).timeFor(piece) +
                                        (bytes - piece) * perByte);
}

} // namespace core

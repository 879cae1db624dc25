#pragma once

#include "core/workload/Workload.h"
#include "ui/ProfileFiles.h"
#include "ui/Services.h"

namespace ui {

/// One GPU of one machine. Its calls block, so they are for a job's thread.
struct GpuLink {
    Backend backend;
    int device = 0;
    core::Remote remote{};

    std::shared_ptr<const core::Trace> run(const core::Workload& workload,
                                           const core::Settings& settings,
                                           const core::Progress& progress,
                                           const core::Preview& preview = {}) const
    {
        core::Request request = requestFor(workload, settings, device, remote);
        request.preview = preview;
        return backend(request, progress).trace;
    }

    /// Also caches the profile.
    SharedProfile calibrate(const core::Progress& progress) const
    {
        SharedProfile profile =
            backend({.device = device, .remote = remote, .calibrate = true}, progress).profile;
        cacheProfile(*profile, remote);
        return profile;
    }
};

} // namespace ui

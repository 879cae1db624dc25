#pragma once
// Charts for new runs. These are slow, so they are for a job's thread. They throw an Error.

#include "core/chart/model/Chart.h"
#include "ui/ProfileFiles.h"
#include "ui/Services.h"

namespace ui {

/// A large one comes without its findings.
std::shared_ptr<const core::Chart> chartOfFile(const Services& services, const QString& path,
                                               const core::Progress& progress);

/// The chart of a run, with what the profile predicts of it. The profile may be null.
std::shared_ptr<const core::Chart>
chartBesidePrediction(const std::shared_ptr<const core::Trace>& trace, const SharedProfile& profile,
                      const core::Progress& progress);

} // namespace ui

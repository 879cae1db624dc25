#pragma once

#include "core/chart/layout/Scene.h"
#include "core/records/Json.h"

namespace web {

/// In the form that `script/types.d.ts` gives for `Layer[]`.
core::Json sceneJson(const core::Scene& scene);

} // namespace web

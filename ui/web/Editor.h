#pragma once
// The page's scenario editor.

#include "core/engine/Profile.h"
#include "core/records/Json.h"

namespace web {

core::Json templatesJson();

/// Predicts the request's `text`, with the param that it may `set` as "KEY=VALUE". The reply gets
/// the text as it then is, and a slider for each param. Throws an Error with the line and the
/// column.
core::Trace predictText(const core::Json& request, const core::Profile& profile, core::Json& reply);

} // namespace web

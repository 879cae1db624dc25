#pragma once

#include "ui/export/Picture.h"

namespace ui {

/// One page with the chart, findings, figures and devices. It has no script and loads nothing.
QByteArray htmlReport(const core::Chart& chart, const PictureOptions& options);

} // namespace ui

#pragma once

#include "app/Commands.h"
#include "ui/export/Picture.h"

namespace app {

/// What `export` was asked for. Throws an Error for a size, time or row that makes no sense.
ui::PictureOptions pictureOptions(const core::Chart& chart, const Arguments& arguments);

} // namespace app

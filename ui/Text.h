#pragma once

#include <QString>

#include <string_view>

namespace ui {

/// The text of `core`, which is UTF-8, as Qt's.
inline QString qt(std::string_view text)
{
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

} // namespace ui

#pragma once

#include <QString>

namespace ui {

/// A file of text in UTF-8, or in what its byte-order mark says. `kind` names it in errors.
std::string readText(const QString& path, std::int64_t mostBytes, const char* kind);

} // namespace ui

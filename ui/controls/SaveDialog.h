#pragma once

#include <QStringList>

class QWidget;

namespace core {
struct Trace;
}

namespace ui {

class Messages;

/// Asks for a file to write. Each filter, such as "PNG (*.png)", adds its first ending to a name
/// that has none. Empty if the user cancels. Otherwise the failures that were on show are cleared.
QString askToSave(QWidget& parent, Messages& messages, const QString& title,
                  const QStringList& filters, const QString& stem);
/// A name to suggest.
QString fileStemOf(const core::Trace& trace);

} // namespace ui

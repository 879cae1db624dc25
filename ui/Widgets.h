#pragma once

// Small pieces that the panels share. A role names a rule in resources/style.qss.

#include "ui/Text.h"

#include <QLabel>

class QMimeData;
class QScrollArea;
class QToolButton;
class QTreeWidget;
class QTreeWidgetItem;

namespace ui {

QString joinedLines(const std::vector<std::string>& lines);

/// A wrapping label that never reads its text as markup.
QLabel* makeLabel(const QString& text = {}, const char* role = "");
/// A menu entry that shows `text` as it is.
QString menuText(QString text);
/// A button that looks like a link.
QToolButton* makeLink(const QString& text, const char* name = "");

/// A tooltip that wraps, and shows `text` as it is.
QString plainTip(const QString& text);
/// Scrolls `content` up and down only.
QScrollArea* makeScrollArea(QWidget* content);
/// A plain list of names with a value at the right of each.
QTreeWidget* makePairList(const QString& accessibleName);
QTreeWidgetItem* addPair(QTreeWidget& list, const QString& name, const QString& value,
                         const QString& tip);

/// The local files and folders that are dragged.
QStringList filesIn(const QMimeData& data);

/// Does it from the event loop, unless `owner` is gone by then.
void afterThisEvent(QObject& owner, const std::function<void()>& action);

} // namespace ui

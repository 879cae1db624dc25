#pragma once
// The manual's pages, which are built into the program.

#include <QStringList>

class QWidget;

namespace ui {

struct ManualSection {
    QString topic; ///< "findings.md#safety"
    QString title; ///< "Why work waited: Safety"
    QString text;
};

/// Of the pages for users, the guide's first.
const std::vector<ManualSection>& manualSections();
/// Those that have all the words, the best first.
std::vector<ManualSection> searchManual(const QString& words);
/// Markdown; empty if there is no such page.
QString manualPage(const QString& file);
/// As GitHub makes it of a heading.
QString anchorOf(const QString& heading);

/// F1 opens that topic while the widget or a part of it has the focus.
void setHelpTopic(QWidget& widget, const char* topic);
QString helpTopicOf(const QWidget* widget);

} // namespace ui

#pragma once

#include <QWidget>

class QLineEdit;
class QListWidget;
class QTextBrowser;

namespace ui {

/// A page of the manual, or the sections that a search finds.
class HelpPanel : public QWidget {
    Q_OBJECT

public:
    HelpPanel();

    /// "findings.md#safety".
    void showTopic(const QString& topic);

signals:
    void closed();

private:
    void list(const QString& words);

    QLineEdit* m_search;
    QListWidget* m_found;
    QTextBrowser* m_page;
    QString m_file;
};

} // namespace ui

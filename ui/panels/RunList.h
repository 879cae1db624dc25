#pragma once

#include "core/chart/Chart.h"

#include <QWidget>

class QTreeWidget;

namespace ui {

/// Every run and file of this window, so that none is lost to the next.
class RunList : public QWidget {
    Q_OBJECT

public:
    struct Entry {
        std::shared_ptr<const core::Chart> chart;
        QString source; ///< "Run 3", a file's name
        bool ranHere = false;
    };

    explicit RunList(QWidget* parent = nullptr);

    /// Adds the entry and makes it the current one.
    void add(const Entry& entry);
    /// Makes this workload's entry from `source` current. False if there is none.
    bool select(const QString& source, const std::string& workload);
    /// Null while the list is empty.
    const Entry* current() const;

signals:
    void currentChanged();

private:
    QTreeWidget* m_list;
    std::vector<Entry> m_entries;
};

} // namespace ui

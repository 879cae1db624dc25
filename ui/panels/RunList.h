#pragma once

#include "core/chart/Chart.h"
#include "ui/ProfileFiles.h"

#include <QWidget>

class QToolButton;
class QTreeWidget;

namespace ui {

/// Every run and file of this window, so that none is lost to the next. Any can be the baseline.
class RunList : public QWidget {
    Q_OBJECT

public:
    struct Entry {
        std::shared_ptr<const core::Chart> chart;
        QString source; ///< "Run 3", a file's name
        bool ranHere = false;
        SharedProfile profile{}; ///< that predicted it
        bool isLive = false;     ///< it follows the form, and the next entry takes its place
        std::vector<core::Marker> markers{};
        bool markersUnsaved = false;
        int number = 0; ///< from 1, if it is in no file of the user's

        /// What it is called as a baseline.
        QString shortName() const { return source.section(": ", -1); }
    };

    explicit RunList(QWidget* parent = nullptr);

    /// Adds the entry and makes it the current one.
    void add(Entry entry);
    /// Likewise for a run that is in no file. Its number takes the place of %1 in its source.
    void addNumbered(Entry entry);
    /// Likewise for a run of the form's settings. `profile` is the one that predicted it, if any.
    void addRun(std::shared_ptr<const core::Chart> chart, const SharedProfile& profile = {});
    /// Adds the entry as the baseline, and leaves the current one as it is.
    void addBaseline(Entry entry);
    /// Makes this workload's entry from `source` current. False if there is none.
    bool select(const QString& source, const std::string& workload);
    /// Likewise for the entry of this chart.
    bool select(const core::Chart& chart);
    /// Null while the list is empty.
    std::shared_ptr<Entry> current() const;
    /// Null while each run is compared with its own.
    const std::shared_ptr<Entry>& baseline() const { return m_baseline; }
    /// Makes the current entry the baseline, or stops it being that.
    void toggleBaseline();
    void clearBaseline();
    void setMarkers(Entry& entry, std::vector<core::Marker> markers);
    bool hasUnsavedMarkers() const;

signals:
    /// `isNewRun` tells a run that just ended from an entry that the user went to.
    void currentChanged(bool isNewRun);
    void baselineChanged();
    /// The entry was added, or its markers changed.
    void edited(const ui::RunList::Entry& entry);
    void removed(const ui::RunList::Entry& entry);

private:
    void append(Entry entry);
    void makeCurrent(std::size_t row, bool isNewRun);
    void remove(std::size_t row);
    void removeCurrent();
    void showBaseline();

    QTreeWidget* m_list;
    QToolButton* m_pin;
    std::vector<std::shared_ptr<Entry>> m_entries;
    std::shared_ptr<Entry> m_baseline;
    int m_runCount = 0;
};

} // namespace ui

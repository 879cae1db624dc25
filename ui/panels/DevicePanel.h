#pragma once

#include "ui/ProfileFiles.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QLineEdit;
class QTreeWidget;

namespace ui {

/// What a GPU can do: one of this computer's, or one that the shown trace was made on.
class DevicePanel : public QWidget {
    Q_OBJECT

public:
    struct Source {
        QString label;
        core::Device device;
        SharedProfile profile{};
        QString remark{};
        bool operator==(const Source&) const = default;
    };

    explicit DevicePanel(QWidget* parent = nullptr);

    /// Lists them, and shows the one at `shown` if there is one.
    void setSources(std::vector<Source> sources, std::size_t shown);

private:
    const Source* source() const;
    void addHeading(const QString& text);
    void showProfile(const core::Profile& profile);
    void showDevice();
    void addFact(const QString& name, const QString& value, const QString& reason = {});
    void filter();
    void copy() const;

    std::vector<Source> m_listed;
    QComboBox* m_sources;
    QLabel* m_name;
    QLabel* m_outline;
    QWidget* m_facts;
    QLineEdit* m_search;
    QTreeWidget* m_attributes;
};

} // namespace ui

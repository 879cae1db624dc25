#pragma once

#include "core/trace/Device.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QLineEdit;
class QTreeWidget;
class QVBoxLayout;

namespace ui {

/// What a GPU can do: one of this computer's, or one that the shown trace was made on.
class DevicePanel : public QWidget {
    Q_OBJECT

public:
    explicit DevicePanel(QWidget* parent = nullptr);

    /// Lists the devices and shows the one at `shown`, if there is one.
    void setLocalDevices(std::vector<core::Device> devices, std::size_t shown,
                         const QString& place);
    /// Shows the first of them; with none, the local one at `local`.
    void setTraceDevices(std::vector<core::Device> devices, std::size_t local);

private:
    void listSources(std::size_t shown);
    const core::Device* device() const;
    void showDevice();
    void addFact(const QString& name, const QString& value, const QString& reason = {});
    void filter();
    void copy() const;

    std::vector<core::Device> m_local;
    std::vector<core::Device> m_traced;
    QString m_place;
    QComboBox* m_sources;
    QLabel* m_name;
    QLabel* m_outline;
    QWidget* m_facts;
    QLineEdit* m_search;
    QTreeWidget* m_attributes;
};

} // namespace ui

#pragma once

#include "core/chart/input/Selection.h"

#include <QObject>

namespace ui {

class Selection : public QObject, public core::Selection {
    Q_OBJECT

signals:
    void changed();

private:
    void announce() override { emit changed(); }
};

} // namespace ui

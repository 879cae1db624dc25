#pragma once

#include <QComboBox>

namespace ui {

class Lab;
class Predictor;
class Workspace;
struct Preferences;

/// Where workloads run: a GPU of this computer, or of one that a command reaches.
class RunOnMenu : public QComboBox {
public:
    explicit RunOnMenu(Workspace& workspace);

private:
    void refill();
    void choose(int index);
    void askForMachine();

    Lab& m_lab;
    Predictor& m_predictor;
    Preferences& m_preferences;
};

} // namespace ui

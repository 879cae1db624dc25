#pragma once

class QWidget;

namespace ui {

class Workspace;

/// Waits for the files that are being written and for the workbook, and then closes the workspace.
/// False if the window has to stay open: the user said so, or a write failed.
bool closeWithConsent(QWidget& window, Workspace& workspace);

} // namespace ui

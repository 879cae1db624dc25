#pragma once

class QWidget;

namespace ui {

class WhatIfs;

/// The ranking as it is now: a line for each part, with a link that tries it.
QWidget* makeWorthView(WhatIfs& whatIfs);

} // namespace ui

#pragma once

namespace ui {

class TablePanel;
class TimelineView;
class Workspace;

/// Gives the context menus of the chart and its two tables their entries "What if…".
void offerWhatIfs(Workspace& workspace, TimelineView& timeline, TablePanel& operations,
                  TablePanel& summary);

} // namespace ui
